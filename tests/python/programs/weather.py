"""Uses torch-harmonics' transforms in many ways, and saves the results."""

import copy
import itertools
import os
import pickle
import sys
import warnings
from pathlib import Path

import torch
import torch_harmonics as th

warnings.simplefilter("ignore")
torch.manual_seed(0)
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
CLASSES = th.RealSHT, th.InverseRealSHT, th.RealVectorSHT, th.InverseRealVectorSHT
results = {}


def input_for(module, real=torch.float64):
    name = type(module).__name__
    shape = (module.lmax, module.mmax) if "Inverse" in name else (module.nlat, module.nlon)
    dtype = real.to_complex() if "Inverse" in name else real
    x = torch.randn(3, *[2] * ("Vector" in name), *shape, dtype=dtype)
    if x.is_complex():  # cuFFT's answer to an imaginary mean is undefined
        x[..., 0].imag = 0
    return x.to(DEVICE).requires_grad_()


def record(name, module, x):
    y = module(x)
    (gradient,) = torch.autograd.grad(y, x, torch.randn(y.shape, dtype=y.dtype).to(DEVICE))
    results[name] = y.detach().cpu(), gradient.cpu()


def plain_attributes(module):
    return {key: value for key, value in vars(module).items() if not key.startswith("_")}


for kind, options in itertools.product(
    CLASSES,
    [
        {},
        {"grid": "equiangular", "lmax": 7, "mmax": 4, "csphase": False},
        {"grid": "legendre-gauss", "lmax": 5, "norm": "four-pi"},
        {"grid": "lobatto", "norm": "schmidt"},
    ],
):
    module, name = kind(13, 20, **options).to(DEVICE), f"{kind.__name__} {options}"
    record(name, module, input_for(module))
    record(f"{name} float32", module, input_for(module, torch.float32))
    results[f"{name} looks"] = plain_attributes(module), repr(module), module.state_dict()
    assert isinstance(module, kind) and len(list(module.modules())) == 1


class Filtered(th.RealSHT):
    def forward(self, x):
        return 2 * super().forward(x)


class Edited(th.RealSHT):
    def __init__(self):
        super().__init__(12, 24)
        self.weights[1] = 0


analysis = Filtered(12, 24)
model = torch.nn.Sequential(analysis, th.InverseRealSHT(16, 24, analysis.lmax, analysis.mmax))
model.to(DEVICE)
x = input_for(model[0])
record("copied", copy.deepcopy(model), x)
record("pickled", pickle.loads(pickle.dumps(model)), x)
whole = "GEODET_RUN" in os.environ  # torch-harmonics 0.8 itself breaks the graph
record("compiled", torch.compile(model, fullgraph=whole, backend="aot_eager"), x)
record("unknown norm", th.RealSHT(12, 24, norm="backward").to(DEVICE), x)
with torch.inference_mode():
    results["inference"] = model(x).cpu()
results["saved"] = pickle.dumps(copy.deepcopy(model[1]).cpu())

results["left: table"] = th.InverseRealVectorSHT(8, 16).float().dpct
record("left: edited", Edited().to(DEVICE), x)
assigned, registered, resized, read = (th.RealSHT(12, 24) for _ in range(4))
assigned.weights = 2 * assigned.weights
tripled = 3 * registered.weights
del registered.weights
registered.register_buffer("weights", tripled)
record("left: assigned", assigned.to(DEVICE), x)
record("left: registered", registered.to(DEVICE), x)
results["left: state"] = list(assigned.state_dict()), list(registered.state_dict())
resized.nlon = 48
record("left: resized", resized.to(DEVICE), x.repeat(1, 1, 2))
before = [buffer.shape for buffer in read.buffers()]
assert read.weights.ndim == 3 and [buffer.shape for buffer in read.buffers()] == before  # for DDP
record("left: edited and saved", pickle.loads(pickle.dumps(Edited())).to(DEVICE), x)
try:
    model(x[..., 1:])
except (AssertionError, RuntimeError, ValueError) as error:
    results["left: shape"] = repr(error)
Path(sys.argv[1]).write_bytes(pickle.dumps(results))
