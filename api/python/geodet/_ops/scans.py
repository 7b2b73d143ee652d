"""Running products within groups, in a framework's own arithmetic, which it can differentiate."""

from geodet._ops.framework import Array, Framework


def _times(a: list[Array], b: list[Array]) -> list[Array]:
    """Each is a value, and perhaps its tangent."""
    return [a[0] * b[0], *(da * b[0] + a[0] * db for da, db in zip(a[1:], b[1:], strict=True))]


def _of_earlier(framework: Framework, rows: list[Array], groups: Array) -> list[Array]:
    """Of the earlier rows of each group, which are adjacent. Each step doubles the span."""
    xp, can_look = framework.xp, framework.can_look(groups)

    def earlier(products: list[Array], step: int) -> list[Array]:
        same = groups[step:] == groups[:-step]
        return [
            xp.concatenate([xp.full_like(part[:step], unit), xp.where(same, part[:-step], unit)])
            for part, unit in zip(products, (1, 0), strict=False)
        ]

    products, step = earlier(rows, 1), 1
    while step < len(groups) and not (can_look and (groups[step:] != groups[:-step]).all()):
        products, step = _times(products, earlier(products, step)), 2 * step
    return products


def product_of_others(framework: Framework, groups: Array, values: Array, *tangent: Array) -> Array:
    """For each row, that of its group's other rows; or its change, given the values' tangent.

    It never divides, so zeros and infinities are right in derivatives of any order.
    """
    xp, dtype = framework.xp, max(framework.dtype(values), "float32")
    if 0 in values.shape:
        return framework.copy(framework.converted(values, dtype))
    order = xp.argsort(groups.reshape(-1), stable=True)
    groups = groups.reshape(-1)[order][:, None]
    rows = [
        framework.converted(xp.where(groups >= 0, part.reshape(len(order), -1)[order], 0), dtype)
        for part in (values, *tangent)
    ]

    def flipped(*parts: Array) -> list[Array]:
        return [xp.flip(part, (0,)) for part in parts]

    later = flipped(*_of_earlier(framework, flipped(*rows), *flipped(groups)))
    others = _times(_of_earlier(framework, rows, groups), later)[-1]
    return framework.contiguous(others[xp.argsort(order)].reshape(values.shape), dtype)
