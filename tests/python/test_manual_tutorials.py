"""Each tutorial prints what its page says, and draws the picture that its page shows."""

import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tools.manual import tutorials

pytest.importorskip("matplotlib")


def thumbnail(path):
    """Coarse enough for another version's fonts, or a GPU's random numbers."""
    with Image.open(path) as picture:
        return np.asarray(picture.convert("RGB").resize((12, 6), Image.Resampling.BOX), float)


@pytest.mark.parametrize("page", tutorials.PAGES, ids=lambda page: page.stem)
def test_tutorial(page, tmp_path):
    assert tutorials.run(page, tmp_path) == tutorials.joined_blocks(page, "text")
    shown = page.with_suffix(".png")
    assert f"]({shown.name})" in page.read_text()
    ink = np.linalg.norm(255 - thumbnail(shown))
    assert np.linalg.norm(thumbnail(tmp_path / shown.name) - thumbnail(shown)) < 0.25 * ink


def test_the_slide_tutorial_reads_a_real_slide(tmp_path):
    folder = Path(os.environ.get("GEODET_TEST_DATA", "/nonexistent"), "xenium")
    if not folder.is_dir():
        pytest.skip("GEODET_TEST_DATA has no Xenium sample")
    (page,) = (page for page in tutorials.PAGES if page.stem == "slide")
    printed = tutorials.run(page, tmp_path, str(folder))
    # By Shapely and SciPy. Three of the transcripts lie in two nuclei.
    assert printed.startswith("2954 of 10000 transcripts lie in 135 nuclei\n49775 edges")
