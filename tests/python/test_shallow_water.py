"""The shallow-water example."""

import numpy as np
import pytest

Image = pytest.importorskip("PIL.Image")
shallow_water = pytest.importorskip("shallow_water")


@pytest.fixture(autouse=True)
def on_the_device(device, repeatable, monkeypatch):
    if device == "cuda":
        monkeypatch.setenv("GEODET_BACKEND", "cuda")


@pytest.mark.parametrize("tilt", [0, 1])
def test_a_balanced_flow_is_steady(tilt):
    model = shallow_water.ShallowWater(10, mountain=0, tilt=tilt)
    state = model.advance(model.start, 5 * shallow_water.DAY)
    assert np.hypot(*model.winds(state)).max() == pytest.approx(20, rel=0.01)
    assert np.abs(model.winds(state - model.start)).max() < 1e-9
    assert np.abs(model.maps(state[2] - model.start[2])).max() < 1e-8


def test_a_mountain_makes_waves_that_conserve_mass_and_energy():
    model = shallow_water.ShallowWater(15, mountain=2000)
    state = model.advance(model.start, 3 * shallow_water.DAY)
    assert 50 < np.abs(model.maps(state[2] - model.start[2])).max() < 300
    mass, energy = model.mass_and_energy(state) / model.mass_and_energy(model.start) - 1
    assert abs(mass) < 1e-13
    assert abs(energy) < 1e-6


def test_the_picture_shows_the_vorticity_of_each_hemisphere(tmp_path):
    path = tmp_path / "flow.png"
    shallow_water.main(["--lmax", "8", "--days", "1", "--mountain", "0", "--out", str(path)])
    with Image.open(path) as image:
        north, south = (image.getpixel((480, row)) for row in (0, 479))
    assert north[0] > 2 * north[2]
    assert south[2] > 2 * south[0]
