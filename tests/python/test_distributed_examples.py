"""The examples train on two ranks."""

import re
from pathlib import Path

import ranks

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def assert_trained(output, device):
    losses = [float(loss) for loss in re.findall(rf"epoch \d+ on {device}\S* loss (\S+)", output)]
    assert len(losses) == 8, output
    assert losses[-1] < losses[0] / 10, output


def test_ddp_example(device):
    outputs = ranks.launch([EXAMPLES / "train_ddp.py"], device)
    assert_trained(outputs[0], device)


def test_lightning_example(device):
    nodes, per_node = ranks.layout(device)
    command = [EXAMPLES / "train_lightning.py", "--nodes", nodes, "--devices", per_node]
    assert_trained(ranks.launch(command, device)[0], device)
