"""Each installed framework gets NumPy's values from an installed geodet, on each of its devices."""

from importlib.util import find_spec

import numpy as np

from geodet import points, sphere

random = np.random.default_rng(0)
MAPS = random.standard_normal((3, 37, 72), np.float32)
CLOUD = random.random((500, 3), np.float32)


def work(maps, cloud):
    """On a GPU, this analysis needs cuFFT."""
    sets = sphere.analysis(maps, sphere.Equiangular(37, 72), lmax=35)
    return sphere.evaluate(sets, cloud[:, :2]) * points.knn(cloud, 3)[1][:, 2]


def check(title, values, gradient):
    expected = work(MAPS, CLOUD)
    np.testing.assert_allclose(values, expected, atol=1e-5)
    # The values are linear in the maps.
    np.testing.assert_allclose(np.vdot(gradient, MAPS), 2 * np.square(expected).sum(), rtol=1e-4)
    print(title, "agrees")


if find_spec("torch"):
    import torch

    for device in ["cpu", "cuda"][: 1 + torch.cuda.is_available()]:
        maps = torch.tensor(MAPS, device=device, requires_grad=True)
        values = work(maps, torch.tensor(CLOUD, device=device))
        values.square().sum().backward()
        check(f"PyTorch {torch.__version__} on {device}", values.tolist(), maps.grad.tolist())

if find_spec("jax"):
    import jax

    for device in {jax.devices("cpu")[0], jax.devices()[0]}:
        arrays = jax.device_put((MAPS, CLOUD), device)
        gradient = jax.jit(jax.grad(lambda *given: (work(*given) ** 2).sum()))(*arrays)
        check(f"JAX {jax.__version__} on {device}", jax.jit(work)(*arrays), gradient)
