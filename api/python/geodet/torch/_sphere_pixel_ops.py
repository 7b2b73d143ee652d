"""The PyTorch operators on pixels."""

from typing import Any

from geodet._tensors import TORCH
from geodet.sphere import _directions, _moves
from geodet.sphere._grids import as_grid
from geodet.torch._sphere_rules import SphereRules


class _Reorder(SphereRules):
    schema = "sphere_reorder(Tensor maps, str source, str target, int axis, str? backend) -> Tensor"
    settings: Any = _moves.Reordering

    def fake(self, *arguments: Any) -> Any:
        return arguments[0].new_empty(arguments[0].shape)

    def transposed(self, it: Any) -> Any:
        return it._replace(source=it.target, target=it.source)


class _Resize(SphereRules):
    schema = (
        "sphere_resize(Tensor maps, str source, str target, str reduction, str? backend) -> Tensor"
    )
    settings: Any = _moves.Resizing

    def fake(self, *arguments: Any) -> Any:
        maps, it = arguments
        return maps.new_empty((*maps.shape[:-1], as_grid(it.target).pixels))

    def transposed(self, it: Any) -> Any:
        reduction = "sum" if it.reduction == "mean" else "mean"
        return it._replace(source=it.target, target=it.source, reduction=reduction)


class _Centres(SphereRules):
    schema = "sphere_pixel_centres(Tensor pixels, str grid, str? backend) -> Tensor"
    settings: Any = _directions.Settings

    def fake(self, *arguments: Any) -> Any:
        return TORCH.empty((*arguments[0].shape, 2), "float64", arguments[0])


class _Locate(SphereRules):
    schema = "sphere_locate(Tensor angles, str grid, str? backend) -> Tensor"
    settings: Any = _directions.Settings

    def fake(self, *arguments: Any) -> Any:
        return TORCH.empty(arguments[0].shape[:-1], "int64", arguments[0])


_Reorder(_moves.run_reorder)
_Resize(_moves.run_resize)
_Centres(_directions.run_centres)
_Locate(_directions.run_locate)
