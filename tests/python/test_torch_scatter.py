"""geodet.compat.torch_scatter, against loops over PyTorch's dense functions."""

import itertools

import pytest
import torch
from torch.testing import assert_close

import geodet
from geodet.compat import torch_scatter as ts
from geodet.compat.torch_scatter.utils import broadcast

SHAPE, GROUPS = (3, 7, 2), 5
DENSE = {"sum": torch.sum, "mean": torch.mean, "min": torch.min, "max": torch.max}
# The index's shape, and dim.
FORMS = [((3,), 0), ((7,), 1), ((2,), -1), ((3, 7), 1), ((1, 7), -2), ((1, 7, 2), 1), (SHAPE, 0)]


def problem(shape, device):
    index = torch.randint(GROUPS - 1, shape)
    return torch.randn(SHAPE, dtype=torch.float64).to(device), index.to(device)


def members(src, index, dim):
    """For each group of each line along `dim`: the line, the group and its positions."""
    lines = broadcast(index, src, dim).movedim(dim, -1)
    for line in itertools.product(*map(range, lines.shape[:-1])):
        for group in lines[line].unique().tolist():
            yield line, group, (lines[line] == group).nonzero()[:, 0]


def by_loop(function, src, index, dim, empty=0.0):
    lines = src.movedim(dim, -1)
    result = lines.new_full((*lines.shape[:-1], GROUPS), empty)
    for line, group, positions in members(src, index, dim):
        result[line][group] = function(lines[line][positions], positions)
    return result.movedim(-1, dim)


@pytest.mark.parametrize(("shape", "dim"), FORMS)
def test_scatter_and_its_gradient(shape, dim, device):
    src, index = problem(shape, device)
    src.requires_grad_()
    for name, dense in DENSE.items():
        result = ts.scatter(src, index, dim, dim_size=GROUPS, reduce=name)
        expected = by_loop(lambda it, _, dense=dense: dense(it), src, index, dim)
        assert_close(result, expected)
        assert result.is_contiguous()
        seed = torch.randn_like(result)
        assert_close(*(torch.autograd.grad(it, src, seed) for it in (result, expected)))
    rounded = src.detach().round()
    best = by_loop(lambda it, at: at[it.cpu().argmax()], rounded, index, dim, SHAPE[dim])
    assert_close(ts.scatter_max(rounded, index, dim, dim_size=GROUPS)[1], best.long())
    assert ts.scatter_add(src, index, dim).shape[dim] == index.max() + 1


@pytest.mark.parametrize(("shape", "dim"), [FORMS[1], FORMS[3]])
def test_composites(shape, dim, device):
    src, index = problem(shape, device)
    expected = torch.empty_like(src).movedim(dim, -1)
    for line, _, positions in members(src, index, dim):
        expected[line][positions] = src.movedim(dim, -1)[line][positions].log_softmax(0)
    expected = expected.movedim(-1, dim)
    assert_close(ts.scatter_log_softmax(src + 800, index, dim), expected)
    assert_close(ts.scatter_softmax(src, index, dim), expected.exp())
    sums = by_loop(lambda it, _: it.logsumexp(0), src + 800, index, dim)
    assert_close(ts.scatter_logsumexp(src + 800, index, dim, dim_size=GROUPS), sums)
    for unbiased in (0, 1):
        spread = by_loop(
            lambda it, _, n=unbiased: it.std(correction=min(n, len(it) - 1)), src, index, dim
        )
        actual = ts.scatter_std(src, index, dim, None, GROUPS, bool(unbiased))
        assert_close(actual, spread, rtol=1e-6, atol=0)
    src.requires_grad_()
    for function in (ts.scatter_log_softmax, ts.scatter_logsumexp):
        assert torch.autograd.gradcheck(function, (src, index, dim), fast_mode=True)


def test_out_takes_part(device):
    src = torch.tensor([1.0, 5.0, 3.0, 2.0], device=device)
    index = torch.tensor([0, 0, 1, 3], device=device)

    def into(function):
        out = torch.tensor([2.0, 3.0, 7.0, 9.0], device=device)
        result = function(src, index, out=out)
        assert (result[0] if isinstance(result, tuple) else result) is out
        return [it.tolist() for it in result] if isinstance(result, tuple) else out.tolist()

    assert into(ts.scatter_sum) == into(ts.segment_add_coo) == [8, 6, 7, 11]
    assert into(ts.scatter_mean) == [4, 6, 7, 11]
    assert into(ts.scatter_max) == [[5, 3, 7, 9], [1, 4, 4, 4]]
    assert into(ts.segment_min_coo) == [[1, 3, 7, 2], [0, 4, 4, 3]]
    terms = [2.0, 1.0, 5.0], [3.0, 3.0], [7.0], [9.0, 2.0]
    expected = [torch.tensor(it).logsumexp(0).item() for it in terms]
    assert into(ts.scatter_logsumexp) == pytest.approx(expected)


@pytest.mark.parametrize("dtype", [torch.int8, torch.int32, torch.int64], ids=str)
def test_integers(dtype, device):
    src = torch.tensor([-3, -4, 9], dtype=dtype, device=device)
    index, indptr = torch.tensor([[0, 0, 2], [0, 2, 3]], device=device)
    assert_close(ts.scatter_mean(src, index), src.new_tensor([-4, 0, 9]))
    assert_close(ts.segment_mean_csr(src, indptr), src.new_tensor([-3, 9]))
    assert_close(ts.gather_coo(src, index), src.new_tensor([-3, -3, 9]))


@pytest.mark.parametrize(
    "pointers", [[0, 2, 2, 3], [[0, 1, 5, 7]], [[1, 2, 2, 6], [0, 0, 7, 7], [0, 3, 4, 5]]]
)
def test_pointers(pointers, device):
    src, _ = problem((1,), device)
    indptr = torch.tensor(pointers, device=device)
    lines = src[None] if indptr.ndim == 1 else src
    ends = indptr.expand(len(lines), 4).tolist()
    for name, dense in (("sum", torch.sum), ("mean", torch.mean), ("min", torch.amin)):
        result = ts.segment_csr(src, indptr, reduce=name)
        for line, part, at in zip(
            lines, result.view(len(lines), 3, *lines.shape[2:]), ends, strict=True
        ):
            for got, (a, b) in zip(part, itertools.pairwise(at), strict=True):
                assert_close(got, dense(line[a:b], 0) if b > a else torch.zeros_like(got))
    out = torch.full_like(src, 9)
    assert ts.gather_csr(result, indptr, out) is out
    for line, part, at in zip(
        out.view_as(lines), result.view(len(lines), 3, *lines.shape[2:]), ends, strict=True
    ):
        assert_close(line[at[0] : at[-1]], part.repeat_interleave(indptr.new_tensor(at).diff(), 0))
        assert (line[: at[0]] == 9).all() and (line[at[-1] :] == 9).all()


def test_the_sorted_forms_agree_and_have_gradients(device):
    src = torch.randn(2, 4, 3, dtype=torch.float64, device=device)
    index = torch.tensor([[0, 0, 2, 2], [0, 1, 1, 2]], device=device)
    indptr = torch.tensor([[0, 2, 2, 4], [0, 1, 3, 4]], device=device)
    peaks, argument = ts.segment_max_csr(src, indptr, torch.full_like(src[:, :3], 99))
    assert_close((peaks, argument), ts.segment_max_coo(src, index))
    assert peaks[0, 1].tolist() == [0, 0, 0] and argument[0, 1].tolist() == [4, 4, 4]
    expected = peaks.gather(1, index[..., None].expand(-1, -1, 3))
    for gather, form in ((ts.gather_coo, index), (ts.gather_csr, indptr)):
        assert_close(gather(peaks, form), expected)
        assert torch.autograd.gradcheck(gather, (peaks.clone().requires_grad_(), form))


def test_empty_input(device):
    src, index = torch.ones(0, 2, device=device), torch.ones(0, dtype=torch.int64, device=device)
    assert ts.scatter_sum(src, index, 0).shape == (0, 2)
    assert [it.tolist() for it in ts.scatter_max(src, index, 0, dim_size=1)] == [[[0, 0]]] * 2
    assert ts.scatter_max(src, index.new_zeros(2), 1, dim_size=3)[1].shape == (0, 3)
    assert ts.segment_csr(src, index).shape == ts.gather_csr(src, index).shape == (0, 2)


def test_it_compiles_whole(device):
    def function(src, index, indptr):
        peaks, argument = ts.scatter_max(src, index, 1, dim_size=GROUPS)
        return (
            peaks,
            argument,
            ts.scatter_softmax(src, index, 1, GROUPS),
            ts.segment_csr(src, indptr),
        )

    given = *problem((3, 7), device), torch.tensor([0, 1, 3], device=device)
    compiled = torch.compile(function, fullgraph=True, backend="aot_eager")
    assert_close(compiled(*given), function(*given), rtol=0, atol=0)


ONES, PAIRS = torch.ones(2, 2), torch.tensor([[0, 1], [1, 2]])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ts.scatter_sum(ONES, PAIRS, dim_size=2), r"index\[1, 1\] is 2, .* below 2"),
        (lambda: ts.scatter_sum(ONES, PAIRS - 1), r"index\[0, 0\] is -1"),
        (lambda: ts.scatter_sum(ONES, PAIRS[1], dim_size=2), "group of row 1 is 2"),
        (lambda: ts.gather_coo(ONES, PAIRS[0] - 1), "group of row 0 is -1"),
        (lambda: ts.scatter_sum(ONES, PAIRS.flatten()), r"index has shape \(4,\)"),
        (lambda: ts.scatter_sum(ONES, ONES), "index has dtype torch.float32"),
        (lambda: ts.scatter_sum(ONES, PAIRS, 2), "dim is 2"),
        (lambda: ts.scatter_sum(ONES, PAIRS, out=torch.ones(1, 3)), r"out .* expected \(2, 3\)"),
        (lambda: ts.scatter(ONES, PAIRS, reduce="median"), "reduce is 'median'"),
        (lambda: ts.segment_csr(ONES, torch.tensor([0, 2, 1])), r"indptr\[2\] is 1"),
        (lambda: ts.segment_csr(ONES, torch.tensor([0, 3])), r"indptr\[1\] is 3, .* 2 elements"),
        (lambda: ts.gather_csr(ONES, torch.tensor([0, 3])), "2 elements .* 1 segments"),
        (lambda: ts.scatter_logsumexp(PAIRS, PAIRS), "src has dtype torch.int64"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(geodet.ArgumentError, match=words):
        call()


def test_products(device):
    src = torch.tensor([2.0, 0, 3, 5], device=device, requires_grad=True)
    index = torch.tensor([0, 2, 0, 2], device=device, dtype=torch.int8)
    products = ts.scatter(src, index, reduce="mul")
    assert products.tolist() == [6, 1, 0]
    assert torch.autograd.grad(products.sum(), src)[0].tolist() == [3, 5, 2, 0]
    assert ts.scatter_mul(src, index, out=src.new_full((3,), 2)).tolist() == [12, 2, 0]


@pytest.mark.parametrize(("name", "sign"), [("max", 1), ("min", -1)])
@pytest.mark.parametrize("dtype", [torch.float16, torch.float32])
def test_a_group_of_masked_logits_has_no_extreme(device, name, sign, dtype):
    least = torch.finfo(dtype).min
    src = sign * torch.tensor([-torch.inf, -torch.inf, least, -2, -torch.inf], dtype=dtype)
    src, index, indptr = (
        one.to(device) for one in (src, torch.tensor([0, 0, 1, 2, 2]), torch.tensor([0, 2, 3, 5]))
    )
    for by_name, with_argument, groups, masked in [
        (ts.scatter, f"scatter_{name}", index, 0),
        (ts.segment_csr, f"segment_{name}_csr", indptr, least),
    ]:
        values, argument = getattr(ts, with_argument)(src, groups)
        assert (sign * values).tolist() == [masked, masked, -2] and argument.tolist() == [5, 5, 3]
        assert torch.equal(by_name(src, groups, reduce=name), values)


def test_the_logsumexp_of_no_probability_is_minus_infinity(device):
    src = torch.tensor([-torch.inf, -torch.inf, 3, -torch.inf], device=device, requires_grad=True)
    result = ts.scatter_logsumexp(src, torch.tensor([0, 0, 2, 2], device=device))
    assert result.tolist() == [-torch.inf, 0, 3]
    assert torch.autograd.grad(result.exp().sum(), src)[0].isfinite().all()


@pytest.mark.parametrize("dtype", [torch.int8, torch.int32, torch.int64], ids=str)
def test_integer_means_do_not_wrap(dtype, device):
    least, most = torch.iinfo(dtype).min, torch.iinfo(dtype).max
    src = torch.tensor([most, most - 1, least, least + 1], dtype=dtype, device=device)
    index = torch.tensor([0, 0, 1, 1], device=device)
    assert ts.scatter_mean(src, index).tolist() == [most - 1, least]
    assert ts.scatter_mean(src, index, out=src.new_ones(2)).tolist() == [most, least + 1]


@pytest.mark.gpu
@pytest.mark.parametrize("pointers", [[0, 3], [[0, 3], [1, 2]], [[0, 2], [2, 1]]])
def test_bad_pointers_on_a_gpu_are_reported_later(pointers):
    ts.segment_csr(ONES.cuda(), torch.tensor(pointers).cuda())
    with pytest.raises(geodet.ArgumentError, match="expected offsets that rise"):
        geodet.synchronize(0)
