"""What a network needs to train under DDP, and to predict alike on any number of ranks."""

import contextlib
import warnings
from collections.abc import Callable, Iterator

import torch
from torch.nn.parameter import is_lazy


def make_lazy_layers(module: torch.nn.Module, trial: Callable[[], object]) -> None:
    """Gives them their sizes by a trial pass, and hides from DDP those that it does not reach."""
    modes = {part: part.training for part in module.modules()}
    with torch.inference_mode(False), torch.no_grad():
        module.eval()
        trial()
    for part, training in modes.items():
        part.training = training
    unreached = [name for name, weights in module.named_parameters() if is_lazy(weights)]
    vars(module)["_ddp_params_and_buffers_to_ignore"] = unreached


def reaching_all(loss: torch.Tensor, module: torch.nn.Module) -> torch.Tensor:
    """The same loss, with a gradient for every weight.

    DDP waits for them all, and a batch with no cells, say, gives some of them none.
    """
    trained = [one for one in module.parameters() if one.requires_grad and not is_lazy(one)]
    return loss + 0 * torch.cat([weights.flatten() for weights in trained]).sum()


@contextlib.contextmanager
def repeatably() -> Iterator[None]:
    """Sums have one order: no atomics on a GPU, and one thread whatever the launcher has set."""
    threads = torch.get_num_threads()
    ordered = torch.are_deterministic_algorithms_enabled()
    lenient = torch.is_deterministic_algorithms_warn_only_enabled()
    torch.set_num_threads(1)
    torch.use_deterministic_algorithms(True, warn_only=lenient or not ordered)
    try:
        with warnings.catch_warnings():
            # cuBLAS needs that setting only where several streams share it.
            warnings.filterwarnings("ignore", "(?s).*CUBLAS_WORKSPACE_CONFIG")
            yield
    finally:
        torch.use_deterministic_algorithms(ordered, warn_only=lenient)
        torch.set_num_threads(threads)
