"""Each private name of PyTorch's that the package uses still means what it did."""

import re
import sys
from pathlib import Path

import pytest
import torch
from torch.autograd import forward_ad
from torch.fx.experimental.proxy_tensor import make_fx
from torch.overrides import BaseTorchFunctionMode
from torch.utils.flop_counter import FlopCounterMode

import geodet
from geodet import points
from geodet._frameworks import torch_private as private


def test_no_other_file_uses_one():
    # In quotes it is the name of a module that `geodet run` waits for, which its own tests watch.
    pattern = re.compile(
        r'(?<!")\b(torch|dist|forward_ad|Tensor)(\.\w+)*(\.| import )_(?!_)|\._base\b'
    )
    sources = Path(geodet.__file__).parent.rglob("*.py")
    texts = {path.name: path.read_text().replace("geodet.torch.", "") for path in sources}
    assert [name for name, text in texts.items() if pattern.search(text)] == ["torch_private.py"]


def test_has_storage():
    inside = []
    torch.vmap(lambda row: inside.append(private.has_storage(row)) or row)(torch.ones(2))
    assert private.has_storage(torch.ones(2))
    assert inside == [False] and not private.has_storage(torch.ones(2).to_sparse())


def test_fake_tensor():
    kinds = []
    make_fx(lambda x: kinds.append(type(x)), tracing_mode="fake")(torch.ones(2))
    assert kinds == [private.FakeTensor]


def test_is_zero_tensor():
    assert private.is_zero_tensor(torch._efficientzerotensor(2))
    assert not private.is_zero_tensor(torch.zeros(2))


@pytest.mark.parametrize("transform", [torch.vmap, torch.func.jacrev])
def test_transforms_are_active(transform):
    inside = []
    transform(lambda row: inside.append(private.transforms_are_active()) or row)(torch.ones(2))
    assert inside == [True] and not private.transforms_are_active()


def test_below_autograd():
    leaf = torch.ones(2, requires_grad=True)
    with private.below_autograd():
        assert not (leaf + 1).requires_grad
    assert (leaf + 1).requires_grad


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
def test_is_watched():
    seen = [private.is_watched()]
    for mode in (FlopCounterMode(display=False), BaseTorchFunctionMode()):
        with mode:
            seen.append(private.is_watched())
    assert seen == [False, True, True]
    if hasattr(torch.jit, "trace"):  # recent versions have dropped it
        torch.jit.trace(
            lambda x: seen.append(private.is_watched()) or -x, torch.ones(1), check_trace=False
        )
        assert seen[3:] == [True]


def test_forward_mode_is_on():
    with forward_ad.dual_level():
        assert private.forward_mode_is_on()
    assert not private.forward_mode_is_on()


def test_forward_mode():
    with forward_ad.dual_level():
        dual = forward_ad.make_dual(torch.ones(1), torch.ones(1))
        for on in (False, True):
            with private.forward_mode(on):
                doubled = 2 * dual
            assert (forward_ad.unpack_dual(doubled).tangent is not None) == on


def test_transform_key():
    library = torch.library.Library("geodet_probe", "DEF")
    library.define("negate(Tensor x) -> Tensor")
    library.impl("negate", lambda x: -x, private.TRANSFORM_KEY)
    assert torch.func.grad(torch.ops.geodet_probe.negate)(torch.ones(())) == -1


def test_base_of():
    whole = torch.ones(4)
    assert private.base_of(whole[1:][1:]) is whole is private.base_of(whole)


def test_pytree():
    leaves, structure = private.pytree.tree_flatten(([1], {"a": 2}))
    assert private.pytree.tree_unflatten([-leaf for leaf in leaves], structure) == ([-1], {"a": -2})


def test_store_of_and_group_named(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    store = torch.distributed.HashStore()
    torch.distributed.init_process_group("gloo", store=store, rank=0, world_size=1)
    try:
        own = private.store_of(torch.distributed.group.WORLD)
        assert [own.add("count", 1), own.add("count", 1)] == [1, 2]
        world = torch.distributed.group.WORLD
        assert private.group_named(world.group_name) is world
    finally:
        torch.distributed.destroy_process_group()


@pytest.mark.gpu
def test_raw_stream():
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        assert private.raw_stream(0) == stream.cuda_stream


def test_dynamo_never_walks_the_loaded_modules(monkeypatch):
    from torch._dynamo.variables.builder import VariableBuilder

    seen, build = [], VariableBuilder.__call__
    monkeypatch.setattr(VariableBuilder, "__call__", lambda own, x: seen.append(x) or build(own, x))
    cloud = torch.rand(5, 3)
    torch.compile(lambda x: points.knn(x, 2), fullgraph=True, backend="eager")(cloud)
    assert any(value is cloud for value in seen)
    assert not any(value is sys.modules for value in seen)


def test_keep_in_order():
    calls = []

    @torch.library.custom_op("geodet_test::note", mutates_args=())
    def note(x: torch.Tensor) -> torch.Tensor:
        calls.append(x.item())
        return x.clone()

    def unused(x):
        torch.ops.geodet_test.note(x)
        return x + 1

    note.register_fake(torch.empty_like)
    private.keep_in_order(torch.ops.geodet_test.note.default)
    torch.compile(unused, fullgraph=True, backend="aot_eager")(torch.ones(()))
    assert calls == [1]


@pytest.mark.gpu
def test_has_multicast():
    # No card before Hopper has it.
    assert private.has_multicast(0) <= (torch.cuda.get_device_capability(0) >= (9, 0))
