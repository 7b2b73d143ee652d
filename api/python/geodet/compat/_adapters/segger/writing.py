"""Segger's output: from all ranks' predictions, by one of them, whole or not at all."""

import contextlib
import gc
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from geodet.compat._adapters.segger.changing import wraps
from geodet.compat._redirect.replacing import Function
from geodet.compat.segger import output, sharing, tables


@contextlib.contextmanager
def _writing_to(folder: Path) -> Iterator[Path]:
    # Segger collects garbage after each gene, which would visit all of PyTorch's objects each time.
    gc.freeze()
    try:
        with output.staged(folder) as staging, tables.in_order():
            yield staging
    finally:
        gc.unfreeze()


def writer(module: Any) -> None:
    owner = module.ISTSegmentationWriter

    @wraps(owner)
    def write_on_epoch_end(
        theirs: Function, self: Any, trainer: Any, pl_module: Any, predictions: Any, *rest: Any
    ) -> None:
        predictions = sharing.gathered(predictions, len(trainer.predict_dataloaders.dataset))
        if predictions is None:
            return
        folder = self.output_directory
        try:
            with _writing_to(folder) as self.output_directory:
                theirs(self, trainer, pl_module, predictions, *rest)
        finally:
            self.output_directory = folder

    @wraps(owner)
    def on_fit_start(theirs: Function, self: Any, trainer: Any, pl_module: Any) -> None:
        if trainer.is_global_zero:
            theirs(self, trainer, pl_module)


def segmentation_only(module: Any) -> None:
    @wraps(module)
    def run_segmentation_only(
        theirs: Function, path_adata: Path, path_predictions: Path, path_outputs: Path
    ) -> None:
        with _writing_to(Path(path_outputs)) as folder:
            theirs(path_adata, path_predictions, folder)
