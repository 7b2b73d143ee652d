"""Modules, autocast, compilation and importing."""

import copy
import io
import pickle
import subprocess
import sys

import pytest
import torch

import geodet.torch
from geodet import sphere
from geodet.compat import cuhpx

# Inductor says that it runs complex arithmetic eagerly, and advises TF32 for the linear layer.
pytestmark = pytest.mark.filterwarnings(
    "ignore:Torchinductor does not support code generation", "ignore:TensorFloat32 tensor cores"
)


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = torch.nn.Linear(192, 192)
        self.analysis = geodet.torch.Analysis(sphere.Healpix(4), lmax=8, iterations=1)
        self.synthesis = geodet.torch.Synthesis(4)
        self.power = torch.nn.Sequential(geodet.torch.Adjoint(lmax=5), geodet.torch.Spectrum())
        self.compat = torch.nn.Sequential(cuhpx.SHTCUDA(4), cuhpx.iSHTCUDA(4))

    def forward(self, x):
        maps = self.synthesis(self.analysis(self.linear(x), x > -1))
        return self.compat(maps) + self.power(maps)[:, :1] / 100


def value_and_gradient(function, x):
    x = x.detach().requires_grad_()
    result = function(x)
    return result, torch.autograd.grad(result.sin().sum(), x)[0]


def test_modules_hold_no_tensors_and_survive_copying_and_casting(device):
    model = Model().to(device)
    assert [name for name, _ in model.named_buffers()] == []
    assert list(model.state_dict()) == ["linear.weight", "linear.bias"]
    x = torch.randn(3, 192, device=device)
    assert b"._sphere_modules" not in pickle.dumps(model)
    for twin in (copy.deepcopy(model), pickle.loads(pickle.dumps(model))):
        twin.compat.bfloat16().to("meta")
        assert torch.equal(twin(x), model(x))


def test_a_misspelt_option_fails_when_the_module_is_made():
    with pytest.raises(TypeError, match="iteration"):
        geodet.torch.Analysis(4, iteration=0)
    with pytest.raises(TypeError, match="mask"):
        geodet.torch.Analysis(4, mask=torch.ones(192, dtype=torch.bool))


def test_autocast_computes_in_float32(device):
    linear = torch.nn.Linear(192, 192).to(device)
    with torch.autocast(device, torch.bfloat16):
        maps = linear(torch.randn(2, 192, device=device))
        coefficients = sphere.analysis(maps)
        back = sphere.synthesis(coefficients, 4)
    assert (maps.dtype, back.dtype) == (torch.bfloat16, torch.float32)
    assert torch.equal(coefficients, sphere.analysis(maps.float()))
    back.square().sum().backward()
    assert linear.weight.grad.abs().sum() > 0


def test_lazy_conjugates_and_meta_tensors():
    coefficients = torch.randn(15, dtype=torch.complex128)
    lazy = coefficients.conj()
    assert torch.equal(sphere.synthesis(lazy, 2), sphere.synthesis(lazy.resolve_conj(), 2))
    assert sphere.analysis(torch.empty(7, 48, device="meta")).shape == (7, 21)


def test_compiles_whole_with_the_same_values_and_gradients(device):
    model = Model().to(device)
    compiled = torch.compile(model, fullgraph=True)
    for batch in (3, 5):  # the second makes the batch symbolic
        strided = torch.randn(192, batch, device=device).T
        torch.testing.assert_close(
            value_and_gradient(compiled, strided),
            value_and_gradient(model, strided),
            rtol=1e-4,
            atol=1e-4,
        )


def power(x):
    return sphere.spectrum(sphere.analysis(x, iterations=1))


@pytest.mark.parametrize(
    "function",
    [
        power,
        torch.vmap(power),
        torch.func.grad(lambda x: power(x).sum()),
        lambda x: torch.func.jvp(power, (x,), (x.cos(),)),
    ],
    ids=["plain", "vmap", "grad", "jvp"],
)
def test_compiles_under_torch_func_and_at_several_sizes(device, function):
    torch.compiler.reset()
    compiled = torch.compile(function, fullgraph=True, backend="aot_eager")
    for pixels in (48, 108):
        x = torch.randn(2, pixels, dtype=torch.float64, device=device)
        torch.testing.assert_close(compiled(x), function(x))


def test_exports_and_loads():
    model, x, file = Model(), torch.randn(3, 192), io.BytesIO()
    torch.export.save(torch.export.export(model, (x,)), file)
    file.seek(0)
    torch.testing.assert_close(
        value_and_gradient(torch.export.load(file).module(), x), value_and_gradient(model, x)
    )


def run_python(code):
    subprocess.run([sys.executable, "-c", code], check=True, timeout=300)


def test_numpy_alone_is_enough_and_no_driver_is_loaded():
    run_python(
        "import sys; sys.modules['torch'] = None\n"
        "import numpy, geodet\n"
        "assert geodet.sphere.analysis(numpy.ones(48)).shape == (21,)\n"
        "assert 'libcuda.so' not in open('/proc/self/maps').read()"
    )


@pytest.mark.parametrize("imports", ["geodet, torch", "torch, geodet"])
def test_either_import_order_works_even_if_the_first_call_is_compiled(imports):
    run_python(
        f"import {imports}\n"
        "x = torch.ones(48)\n"
        "f = lambda x: geodet.sphere.analysis(x)\n"
        "f = torch.compile(f, fullgraph=True, backend='aot_eager')\n"
        "assert abs(f(x)[0] - (4 * torch.pi) ** 0.5) < 0.01"
    )
