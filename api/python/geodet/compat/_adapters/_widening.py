"""Both pointops packages widen 16-bit features in places, which shows under mixed precision."""

import functools
import inspect
from typing import Any

import torch

from geodet.compat._redirect.replacing import Function


def with_wide_features(function: Function) -> Function:
    place = list(inspect.signature(function).parameters).index("feat")

    def widened(feat: torch.Tensor) -> torch.Tensor:
        return feat.to(torch.promote_types(feat.dtype, torch.float32))

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        if place < len(arguments):
            arguments = (*arguments[:place], widened(arguments[place]), *arguments[place + 1 :])
        elif "feat" in keywords:
            keywords["feat"] = widened(keywords["feat"])
        return function(*arguments, **keywords)

    return call
