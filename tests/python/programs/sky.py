"""Calls healpy in many ways, and saves each result or exception with the arguments afterwards."""

import multiprocessing
import pickle
import sys
import warnings
from pathlib import Path

import astropy.units
import healpy as hp
import numpy as np
from healpy.sphtfunc import smoothing

FILES = sys.argv[2]
random = np.random.default_rng(0)
MAPS = random.standard_normal((3, 768))
HOLED = np.where(MAPS[::-1] > 1, hp.UNSEEN, MAPS)
SETS = random.standard_normal((3, 306)).view(complex)  # lmax 16
LOW = SETS[:, : hp.Alm.getsize(16, 5)]
SPECTRA = np.array([[1], [0.5], [0.1], [0.2]]) / np.arange(1, 25)
LARGE = random.standard_normal(12 * 128**2)  # enough for a GPU


def in_a_fork(function, maps):
    function(maps)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply_async(function, [maps]).get(30)


def call(function, *arguments, **keywords):
    return function, arguments, keywords


CALLS = {
    "map2alm": call(hp.map2alm, MAPS),
    "map2alm float32": call(hp.map2alm, list(HOLED.astype(">f4")), 12, 5, 1),
    "map2alm one row": call(hp.map2alm, MAPS[:1], pol=False),
    "map2alm rows": call(hp.map2alm, MAPS[:2], pol=False),
    "map2alm masked": call(hp.map2alm, hp.ma(HOLED)),
    "map2alm filled": call(hp.map2alm, np.ma.masked_array(MAPS[0], MAPS[1] > 1, fill_value=3)),
    "map2alm units": call(hp.map2alm, MAPS[0] * astropy.units.K, lmax=12.5),
    "map2alm integers": call(hp.map2alm, np.arange(108)),
    "map2alm cut": call(hp.map2alm, MAPS, gal_cut=30),
    "map2alm verbose": call(hp.map2alm, MAPS, verbose=False),
    "map2alm ring weights": call(hp.map2alm, HOLED, use_weights=True),
    "map2alm own ring weights": call(hp.map2alm, HOLED[0], use_weights=True, datapath=FILES),
    "map2alm pixel weights": call(hp.map2alm, HOLED, use_pixel_weights=True, datapath=FILES),
    "map2alm_spin": call(hp.map2alm_spin, list(HOLED[1:]), 3, 14, 9),
    "map2alm_spin 0": call(hp.map2alm_spin, MAPS[1:], 0),
    "alm2map": call(hp.alm2map, SETS, 8),
    "alm2map rows": call(hp.alm2map, list(SETS[:2]), 7, pol=False),
    "alm2map one row": call(hp.alm2map, SETS[:1], 8, pol=False),
    "alm2map complex64": call(hp.alm2map, SETS[0].astype("F"), 8),
    "alm2map mmax": call(hp.alm2map, LOW, 8, 16, 5),
    "alm2map ignored mmax": call(hp.alm2map, SETS[0], 8, mmax=5),
    "alm2map in place": call(hp.alm2map, SETS, 8, fwhm=0.2, inplace=True),
    "alm2map window": call(hp.alm2map, SETS, 4, pixwin=True),
    "alm2map_der1": call(hp.alm2map_der1, SETS[0], 8),
    "alm2map_der1 mmax": call(hp.alm2map_der1, LOW[0], 8, 16, 5),
    "alm2map_spin": call(hp.alm2map_spin, SETS[1:], 8, 2, 16, 0),
    "alm2map_spin 0": call(hp.alm2map_spin, list(LOW[1:]), 8, 0, 16, 5),
    "alm2cl": call(hp.alm2cl, SETS, SETS[::-1]),
    "anafast": call(hp.anafast, HOLED, MAPS, lmax=12, alm=True),
    "anafast mmax": call(hp.anafast, MAPS[0], lmax=12, mmax=4),
    "smoothing": call(smoothing, HOLED, 0.3),
    "smoothing rows": call(smoothing, list(MAPS[:2]), sigma=0.1, pol=False, lmax=9),
    "smoothing nest": call(smoothing, hp.ma(HOLED[0]), 0.3, nest=True),
    "smoothing units": call(smoothing, MAPS[0], 0.3 * astropy.units.dimensionless_unscaled),
    "synfast": call(hp.synfast, SPECTRA, 8, alm=True, fwhm=0.1, new=True),
    "map2alm_lsq": call(hp.map2alm_lsq, MAPS, 12, 12, maxiter=3),
    "rotator": call(hp.Rotator(coord="GC").rotate_map_alms, MAPS, datapath=FILES),
    "reorder": call(hp.reorder, MAPS.astype(">f4"), r2n=True),
    "ud_grade": call(hp.ud_grade, HOLED.astype("f4"), 2),
    "large": call(hp.smoothing, LARGE, 0.02),
    "large in a fork": call(in_a_fork, hp.map2alm, LARGE),
    "large spin": call(hp.alm2map_spin, SETS[1:], 128, 2, 16),
    "left: spin 33": call(hp.map2alm_spin, MAPS[1:], 33, 40),
    "left: two maps": call(hp.map2alm, MAPS[:2]),
    "left: mmax": call(hp.map2alm, MAPS[0], 4, 9),
    "left: no weights": call(hp.map2alm, np.ones(108), use_weights=True),
    "left: size": call(hp.alm2map, SETS[0, :-1], 8),
}


def outcome(function, arguments, keywords):
    np.random.seed(0)  # noqa: NPY002  (synfast's generator)
    arguments = pickle.loads(pickle.dumps(arguments))
    with warnings.catch_warnings(record=True) as caught:
        try:
            result = function(*arguments, **keywords)
        except Exception as error:
            result = repr(error)
    said = [str(one.message) for one in caught if "verbose" in str(one.message)]
    return result, [one for one in arguments if not callable(one)], said


Path(sys.argv[1]).write_bytes(pickle.dumps({name: outcome(*it) for name, it in CALLS.items()}))
