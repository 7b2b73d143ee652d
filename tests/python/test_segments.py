"""Segments on every back end and kind of array, against a model of the written rules."""

import numpy as np
import pytest

import geodet
from geodet import segments
from grouping_cases import bits, put, sum_in_runs  # noqa: F401
from sphere_cases import to_numpy

# ruff: noqa: F811

LENGTHS = [1, 63, 0, 64, 65, 129, 4096, 4097, 0]


def problem(dtype, lengths, columns, shuffled=True):
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(-1, len(lengths)), [50, *lengths])
    if shuffled:
        random.shuffle(groups)
    return random.normal(size=(len(groups), *columns)).astype(dtype), groups


def by_segment(function, values, groups, count):
    parts = (values[groups == it] for it in range(count))
    return np.stack([function(it) if len(it) else np.zeros_like(values[0]) for it in parts])


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize(
    ("dtype", "lengths", "columns"),
    [
        (np.float16, LENGTHS, (3,)),
        (np.float64, LENGTHS, (2, 2)),
        (np.float32, [*LENGTHS, 64**3 + 4097], ()),
    ],
)
def test_sums_and_means_follow_the_written_order(put, dtype, lengths, columns, shuffled):
    values, groups = problem(dtype, lengths, columns, shuffled)
    wide = values.astype(np.promote_types(dtype, np.float32))
    sums = by_segment(sum_in_runs, wide, groups, len(lengths))
    means = (sums.T / np.maximum(lengths, 1).astype(wide.dtype)).T
    arguments = put(values), put(groups), len(lengths)
    assert bits(segments.sum(*arguments, allow_missing=True)) == bits(sums.astype(dtype))
    assert bits(segments.mean(*arguments, allow_missing=True)) == bits(means.astype(dtype))


@pytest.mark.parametrize("name", ["min", "max"])
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.int32, np.int64])
def test_extremes_take_the_lowest_row_among_ties(put, name, dtype):
    values, groups = problem(np.float32, LENGTHS, (2,))
    values = values.round().astype(dtype)
    result, argument = getattr(segments, name)(put(values), put(groups), 9, allow_missing=True)
    for segment in range(9):
        (rows,) = np.nonzero(groups == segment)
        best = rows[getattr(values[rows], f"arg{name}")(0)] if len(rows) else np.full(2, -1)
        assert argument[segment].tolist() == best.tolist()
        assert bits(result[segment]) == bits(np.where(best < 0, dtype(0), values[best, [0, 1]]))


def test_nans_and_zeros(put):
    payload = np.array([0xFFC00123], np.uint32).view(np.float32)[0]
    values = np.array([np.inf, payload, np.nan, -0.0, 0.0, -0.0], np.float32)
    groups = put([0, 0, 0, 1, 1, 2])
    for extreme in (segments.min, segments.max):
        result, argument = extreme(put(values), groups)
        assert argument.tolist() == [1, 3, 5] and bits(result) == bits(values[[1, 3, 5]])
    assert bits(segments.sum(put(values), groups, 4)) == bits(np.float32([np.nan, 0, -0.0, 0]))


def test_integer_sums_wrap_and_their_means_do_not(put):
    values, groups = put(np.int32([2**31 - 1, -3, 1, -4])), put(np.int32([0, 1, 0, 1]))
    assert segments.sum(values, groups).tolist() == [-(2**31), -7]
    assert segments.mean(values, groups).tolist() == [2**30, -3]
    for dtype, large in (np.int32, 1_700_000_000), (np.int64, 2**63 - 1), (np.int64, -(2**63)):
        many, dealt = put(np.full((9000, 2), large, dtype)), put(np.arange(9000) % 2)
        assert segments.mean(many, dealt).tolist() == [[large] * 2] * 2
        assert segments.mean(many[:, 0], dealt).tolist() == [large] * 2


def product_in_runs(factors):
    while len(factors) > 1:
        starts = range(0, len(factors), 64)
        factors = np.stack([np.multiply.accumulate(factors[i : i + 64])[-1] for i in starts])
    return factors[0]


@pytest.mark.parametrize("columns", [(), (3,)])
def test_products_follow_the_written_order(put, columns):
    values, groups = problem(np.float32, LENGTHS, columns)
    values = 1 + values / 50
    expected = by_segment(product_in_runs, values, groups, len(LENGTHS))
    expected[np.equal(LENGTHS, 0)] = 1
    found = segments.product(put(values), put(groups), len(LENGTHS), allow_missing=True)
    assert bits(found) == bits(expected)
    assert segments.product(put([3, -2, 5]), put([2, 0, 2])).tolist() == [-2, 1, 15]


@pytest.mark.parametrize("dtype", ["int8", "int16", "uint8", "uint16", "uint32", "uint64"])
def test_groups_and_indices_of_any_width(put, dtype):
    values, groups = put([[1.0], [2.0], [4.0]]), put(np.array([1, 0, 1], dtype))
    assert segments.sum(values, groups).tolist() == [[2], [5]]
    assert geodet.points.group(values, groups[None]).tolist() == [[[2], [1], [2]]]


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_softmax(put, dtype):
    values, groups = problem(dtype, LENGTHS, (2,))
    values += 800  # whose own exponential overflows
    expected = np.zeros(values.shape, np.longdouble)
    for segment in np.flatnonzero(LENGTHS):
        terms = np.exp(values[groups == segment].astype(np.longdouble))
        expected[groups == segment] = terms / terms.sum(0)
    result = to_numpy(segments.softmax(put(values), put(groups), allow_missing=True))
    limits = np.finfo(dtype)
    assert result.dtype == dtype
    assert (abs(result - expected) <= 8 * limits.eps * expected + limits.smallest_subnormal).all()


def test_groups_of_any_shape_and_none(put):
    values = put(np.arange(12.0).reshape(2, 3, 2))
    result, argument = segments.max(values, put([[1, 1, 0], [0, 1, 3]]))
    assert result.tolist() == [[6, 7], [8, 9], [0, 0], [10, 11]]
    assert argument[:, 0].tolist() == [3, 4, -1, 5]
    nothing = put(np.zeros(0, np.int64))
    assert segments.sum(values[:0], nothing).shape == (0, 3, 2)
    assert segments.mean(values[:0, 0], nothing, 1).tolist() == [[0, 0]]
    assert segments.softmax(values[0, 0], put([-1, -1]), allow_missing=True).tolist() == [0, 0]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (([1.0, 2.0], [0, 3], 3), "the group of row 1 is 3, expected at least 0 and below 3"),
        (([1.0, 2.0], [-1, 0]), "the group of row 0 is -1"),
        (([1.0], [0], 0), "the group of row 0 is 0"),
        (([1.0, 2.0], [0]), r"values has shape \(2,\), .* groups, \(1,\)"),
        (([1.0], [0.0]), "groups has dtype float64, expected int32 or int64"),
        (([1.0], [True]), "groups has dtype bool, expected"),
        (([1j], [0]), "values has dtype complex128"),
        (([1.0], [0], -1), "count is -1"),
        (([1.0], [1 << 40]), "count of segments is 1099511627777"),
    ],
)
def test_bad_input_is_named_and_the_next_call_works(arguments, words):
    for function in (segments.sum, segments.max, segments.softmax):
        with pytest.raises(geodet.ArgumentError, match=words):
            function(*arguments)
    assert segments.sum([1.0, 2.0], [0, 0]).tolist() == [3]


def test_a_huge_unsigned_group_is_not_the_missing_one():
    with pytest.raises(geodet.ArgumentError, match="the group of row 0 is"):
        segments.sum(np.ones(2), np.array([2**64 - 1, 0], "u8"), 1, allow_missing=True)


@pytest.mark.parametrize("name", ["sum", "mean", "product", "min", "max", "softmax"])
def test_offsets_give_the_bits_of_their_groups(put, name):
    values, groups = problem(np.float32, [*LENGTHS, 30], (3,), shuffled=False)
    groups[-30:], values = -1, put(1 + values / 50)
    function, offsets = getattr(segments, name), np.cumsum([50, *LENGTHS])
    expected = function(values, put(groups), len(LENGTHS), allow_missing=True)
    for given in (offsets.tolist(), put(offsets.astype(np.int16)), put(offsets)):
        found = function(values, offsets=given, allow_missing=True)
        pairs = zip(found, expected, strict=True) if name in ("min", "max") else [(found, expected)]
        assert all(bits(ours) == bits(theirs) for ours, theirs in pairs)


def test_offsets_with_known_answers(put):
    values = put([1.0, 2.0, 4.0])
    assert segments.sum(values, offsets=[0, 2, 2, 3]).tolist() == [3, 0, 4]
    assert segments.max(values, offsets=[1, 3], allow_missing=True)[1].tolist() == [2]
    assert segments.sum(values[:0], offsets=[0]).shape == (0,)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"offsets": [0, 2, 1, 3]}, "offset 2 is 1, expected offsets that rise from 0 to the 3"),
        ({"offsets": [1, 3]}, "offset 0 is 1"),
        ({"offsets": [0, 2]}, "offset 1 is 2"),
        ({"offsets": [0, 4], "allow_missing": True}, "offset 1 is 4"),
        ({"offsets": []}, r"offsets has shape \(0,\)"),
        ({"offsets": [[0, 2]]}, r"offsets has shape \(1, 2\), expected a flat list"),
        ({"offsets": [0, 2.5]}, "offsets has .* float64, expected whole numbers"),
        ({"offsets": np.array([0.0, 3])}, "offsets has dtype float64"),
        ({"offsets": [0, 3], "count": 1}, "offsets is given with groups or count"),
        ({}, "groups is None, expected an array, or offsets"),
    ],
)
def test_bad_offsets_are_named(options, words):
    for function in (segments.sum, segments.softmax):
        with pytest.raises(geodet.ArgumentError, match=words):
            function(np.ones(3), **options)


def test_big_endian_arrays():
    values, groups = np.array([[1], [1], [4]], ">f8"), np.array([0, 0, 1], ">i4")
    assert segments.sum(values, groups).tolist() == [[2], [4]]
    assert segments.softmax(values, groups).tolist() == [[0.5], [0.5], [1]]
    assert geodet.points.group(values, groups[None] + 1).tolist() == [[[1], [1], [4]]]
    with pytest.raises(geodet.ArgumentError, match="values has dtype str"):
        segments.sum(["a"], [0])
