"""Lightning's DDP gives the gradients of one process."""

import torch
import torch.distributed as dist
from torch.nn.functional import mse_loss
from torch.utils.data import DataLoader

import ranks
import training


def make_recorder(lightning):
    class Recorder(lightning.LightningModule):
        def __init__(self):
            super().__init__()
            self.model = training.make_model()
            self.steps = []

        def training_step(self, batch):
            features, maps = batch
            self.backend = dist.get_backend()
            self.loss = mse_loss(self.model(features), maps)
            return self.loss

        def on_after_backward(self):
            self.steps.append(training.record(self.model, self.loss))

        def configure_optimizers(self):
            return training.make_optimizer(self.model)

    return Recorder()


def train_with_lightning(device):
    # Only on the ranks: it imports whatever optional packages it finds, and some of them warn.
    import lightning

    recorder = make_recorder(lightning)
    assert not torch.cuda.is_initialized()
    nodes, per_node = ranks.layout(device, training.RANKS)
    trainer = lightning.Trainer(
        accelerator=device,
        strategy="ddp",
        devices=per_node,
        num_nodes=nodes,
        max_epochs=training.STEPS,  # an epoch is one batch on each rank
        barebones=True,
    )
    trainer.fit(recorder, DataLoader(training.joined_dataset(), training.BATCH))
    return recorder.backend, recorder.steps


def test_lightning_equals_one_process(device):
    backends, results = zip(*ranks.run(train_with_lightning, device, training.RANKS), strict=True)
    assert set(backends) == {"nccl" if device == "cuda" else "gloo"}
    training.assert_equal_to_one_process(results, device)
