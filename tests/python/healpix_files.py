"""Made-up files in the place of those that healpy downloads."""

import numpy as np


def make_files(folder, monkeypatch):
    """Weights for nside 8 in the folder, and a window for nside 4 in a cache of astropy's own."""
    import healpy
    from astropy.table import Table
    from astropy.utils.data import import_file_to_cache

    def write(name, names, rows):
        path = folder / name
        path.parent.mkdir(exist_ok=True)
        values = np.random.default_rng(rows).uniform(0, 0.2, (rows, len(names)))
        Table(values, names=names, meta={"NSIDE": 8}).write(path)
        return path

    (folder / "cache/astropy").mkdir(parents=True)
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
    write("weight_ring_n00008.fits", ["T", "Q", "U"], 16)
    for name, names, rows in [
        ("full_weights/healpix_full_weights_nside_0008.fits", ["COMPRESSED PIXEL WEIGHTS"], 56),
        ("pixel_window_functions/pixel_window_n0004.fits", ["T", "P"], 17),
    ]:
        import_file_to_cache(healpy.sphtfunc.DATAURL + name, write(name, names, rows))
    return str(folder)
