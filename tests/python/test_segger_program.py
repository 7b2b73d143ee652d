"""Segger's own commands under `geodet run`, from the checkout that GEODET_TEST_SEGGER names."""

import os

import pytest

if not os.environ.get("GEODET_TEST_SEGGER"):
    pytest.skip("GEODET_TEST_SEGGER is unset", allow_module_level=True)

import json
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import polars as pl
import tifffile
from polars.testing import assert_frame_equal

import ranks
from segger_cases import sample_slide
from tools.benchmark.slides import make_slide

SOURCE = Path(os.environ["GEODET_TEST_SEGGER"], "src").resolve()
RESULT = "segger_segmentation.parquet"
UNDER_GEODET = [os.environ["GEODET_PROGRAM"], "run"]
SECONDS = 600


def variables(source=SOURCE):
    return {"PYTHONPATH": os.pathsep.join([str(source), *map(os.path.abspath, sys.path)])}


def python(*arguments, device="cpu", source=SOURCE, report=(), status=0, **more):
    """In one process to start with. It returns the error stream."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0] if device == "cuda" else ""
    done = subprocess.run(
        [*UNDER_GEODET, *report, sys.executable, *map(str, arguments)],
        env=os.environ
        | ranks.LOOPBACK
        | variables(source)
        | {"CUDA_VISIBLE_DEVICES": visible}
        | more,
        capture_output=True,
        text=True,
        timeout=SECONDS,
        check=False,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stderr


def segger(*arguments, **options):
    return python("-m", "segger", *arguments, **options)


def on_ranks(count, device, reports, *arguments):
    """Returns the calls that each rank made, by the last part of their names."""

    def start(command, env, **options):
        report = reports / f"calls{env['RANK']}.json"
        return subprocess.Popen([*UNDER_GEODET, "--report", report, *command], env=env, **options)

    command = ["-m", "segger", *arguments]
    ranks.launch(command, device, count, timeout=SECONDS, environment=variables(), start=start)
    return [calls_in(reports / f"calls{rank}.json") for rank in range(count)]


def calls_in(report):
    return {name.split(".")[-1]: calls for name, calls in json.loads(report.read_text()).items()}


def kept_in_their_nucleus(slide, folder):
    """The share of nuclear transcripts that go to their own cell, in a complete output."""
    found = pl.read_parquet(folder / RESULT)
    given = pl.read_parquet(slide / "transcripts.parquet").with_row_index("row_index")
    given = given.filter(pl.col("qv") >= 20)
    given = given.filter(pl.col("overlaps_nucleus").sum().over("feature_name") >= 100)
    assert found["row_index"].to_list() == given["row_index"].to_list()
    nuclear = given["overlaps_nucleus"] == 1
    kept = given["cell_id"].cast(pl.String).eq_missing(found["segger_cell_id"]).filter(nuclear)
    print(f"{kept.sum()} of {len(kept)} nuclear transcripts stay, of {len(found)} in all")
    assert not list(folder.glob(".*"))
    return kept.mean()


def checkpoint_in(folder):
    (checkpoint,) = folder.glob("lightning_logs/*/checkpoints/*.ckpt")
    return checkpoint


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return sample_slide(tmp_path_factory.mktemp("sample"))


@pytest.fixture
def small(tmp_path):
    make_slide(tmp_path / "slide", 5000, 50, 6)
    return tmp_path / "slide"


def test_the_sample_with_default_options_and_its_checkpoint_on_any_ranks(sample, tmp_path, device):
    segger("segment", "-i", sample, "-o", tmp_path, device=device)
    assert kept_in_their_nucleus(sample, tmp_path) > 0.85
    assert (tmp_path / "segger_anndata.h5ad").exists()
    for count in 1, 2, 3:
        folder = tmp_path / str(count)
        calls = on_ranks(
            count, device, tmp_path, "debug", "predict-only", checkpoint_in(tmp_path), folder
        )
        assert [each["predict_step"] for each in calls] == [-(-4 // count)] * count
        assert_frame_equal(
            pl.read_parquet(folder / RESULT), pl.read_parquet(tmp_path / RESULT), check_exact=True
        )


def test_two_ranks_train_on_the_sample(sample, tmp_path, device):
    calls = on_ranks(2, device, tmp_path, "segment", "-i", sample, "-o", tmp_path)
    assert [each["training_step"] for each in calls] == [20, 20]
    assert kept_in_their_nucleus(sample, tmp_path) > 0.85


def test_lightnings_launcher_with_tiles_that_hold_next_to_nothing(small, tmp_path):
    table = pl.read_parquet(small / "transcripts.parquet")
    strays = table.head(3).with_columns(
        x_location=pl.Series([400, 400, 10], dtype=pl.Float32),
        y_location=pl.Series([400, 10, 400], dtype=pl.Float32),
        cell_id=pl.lit("UNASSIGNED"),
        overlaps_nucleus=pl.Series([0, 0, 1], dtype=pl.UInt8),
    )
    pl.concat([table, strays]).write_parquet(small / "transcripts.parquet")
    options = ["--n-epochs", 3, "--max-nodes-per-tile", 2000, "--max-edges-per-batch", 13000]
    segger(
        *("segment", "-i", small, "-o", tmp_path, "--debug", *options),
        report=["--report", tmp_path / "calls.json"],
        LOCAL_WORLD_SIZE="3",
    )
    assert calls_in(tmp_path / "calls.json")["load"] == 3
    assert kept_in_their_nucleus(small, tmp_path) > 0.99
    found = pl.read_parquet(tmp_path / RESULT)
    assert found["segger_cell_id"].tail(3).is_null().all()

    debug, again = tmp_path / "debug", tmp_path / "again"
    segger("debug", "segment-only", debug / "adata_debug.h5ad", debug / "predictions.pkl", again)
    assert_frame_equal(pl.read_parquet(again / RESULT), found, check_exact=True)


def test_other_options_on_xenium_1_and_export(small, tmp_path, device):
    for path in small.glob("*.parquet"):
        number = pl.col("cell_id").str.extract(r"(\d+)").cast(pl.Int32).fill_null(-1)
        pl.read_parquet(path).with_columns(number).write_parquet(path)
    (small / "experiment.xenium").write_text('{"analysis_sw_version": "Xenium-1.5.0"}')
    options = (
        "--n-epochs 1 --prediction-mode nucleus --cells-representation morphology "
        "--segmentation-loss bce --no-use-positional-embeddings --tiling-margin-prediction 10"
    )
    segger("segment", "-i", small, "-o", tmp_path, *options.split(), device=device)
    assert kept_in_their_nucleus(small, tmp_path) == 1
    export = tmp_path / "export"
    segger(
        "export", "-s", tmp_path / RESULT, "-i", small, "-o", export, "--include-all-transcripts"
    )
    with h5py.File(export / "adata.h5ad") as table:
        assert list(table["X"].attrs["shape"]) == [50, 6]


def test_a_cell_whose_rings_are_apart_in_a_folder_with_brackets(tmp_path):
    slide = tmp_path / "slide [1]"
    make_slide(slide, 5000, 50, 6)
    path = slide / "cell_boundaries.parquet"
    rings = pl.read_parquet(path, glob=False)
    pl.concat([rings[:75], rings[:25], rings[75:]]).write_parquet(path)
    segger("segment", "-i", slide, "-o", tmp_path, "--n-epochs", 1)
    assert kept_in_their_nucleus(slide.rename(tmp_path / "slide"), tmp_path) > 0.97


def test_cosmx(tmp_path):
    """Square cells of 20 pixels, with nuclei of 10."""
    rows, columns = np.indices((100, 100))
    cells = (rows // 20 * 5 + columns // 20 + 1).astype(np.uint16)
    nuclear = (abs(rows % 20 - 9.5) < 5) & (abs(columns % 20 - 9.5) < 5)
    for name, image in ("CellLabels", cells), ("CompartmentLabels", np.where(nuclear, 1, 3)):
        (tmp_path / name).mkdir()
        tifffile.imwrite(tmp_path / name / f"{name}_F001.tif", image)
    (tmp_path / "a_fov_positions_file.csv").write_text("FOV,X_mm,Y_mm\n1,0,0\n")
    names = np.char.add("c_1_1_", cells.ravel().astype(str))
    table = {
        "x_global_px": 1.0 * columns.ravel(),
        "y_global_px": -1.0 * rows.ravel(),
        "target": np.random.default_rng(0).choice([*"abcde"], cells.size),
        "cell": names,
        "CellComp": np.where(nuclear, "Nuclear", "Cytoplasm").ravel(),
    }
    pl.DataFrame(table).write_csv(tmp_path / "a_tx_file.csv")
    segger("segment", "-i", tmp_path, "-o", tmp_path, "--n-epochs", 1)
    assert pl.read_parquet(tmp_path / RESULT)["segger_cell_id"].to_list() == names.tolist()


AS_A_LIBRARY = """
import hashlib, sys, torch, shapely
from segger.data import ISTDataModule
from segger.data.tile_dataset import TilePredictDataset
from segger.geometry import points_in_polygons, points_to_geoseries

digest = hashlib.sha256()
for mode in "adaptive", "square":
    slide = ISTDataModule(
        sys.argv[1], tiling_mode=mode, tiling_nodes_per_tile=20_000, tiling_side_length=300
    )
    slide.setup("fit")
    slide.setup("predict")
    theirs = TilePredictDataset(slide.data, slide.tiling, 20)
    assert len(theirs) == len(slide.predict_dataset) > 4
    for number in range(len(theirs)):
        ours, expected = slide.predict_dataset[number].to_dict(), theirs[number].to_dict()
        torch.testing.assert_close(ours, expected, rtol=0, atol=0, check_dtype=False)
    for store in slide.data.stores:
        for tensor in store.values():
            digest.update(tensor.contiguous().numpy())
assert slide.ad.obs["phenograph_cluster"].nunique() > 5
spots = points_to_geoseries(torch.tensor([[5.0, 5], [1, 1]]), "geopandas")
assert points_in_polygons(spots, [shapely.box(0, 0, 2, 2)]).values.tolist() == [[1, 0]]
assert not {"cudf", "cuml", "cugraph", "cuspatial", "rmm"} & set(sys.modules)
print(digest.hexdigest(), file=sys.stderr)
"""


def test_tiles_are_seggers_and_graphs_depend_on_no_threads_or_device(tmp_path, device):
    make_slide(tmp_path / "slide", 300_000, 3000, 150)
    digests = [
        python(
            *("-c", AS_A_LIBRARY, tmp_path / "slide"),
            device=where,
            **dict.fromkeys(
                ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"], threads
            ),
        ).split()[-1]
        for where, threads in [("cpu", "1"), (device, "4")]
    ]
    assert digests[0] == digests[1] and len(digests[0]) == 64


def test_refusals_are_one_line_and_write_nothing(small, tmp_path):
    folder = tmp_path / "output"
    folder.mkdir()

    def refusal(*options, **keywords):
        said = segger("segment", "-i", small, "-o", folder, *options, status=1, **keywords)
        assert "Traceback" not in said and not list(folder.iterdir())
        return said.splitlines()[-1]

    changed = shutil.copytree(SOURCE, tmp_path / "changed") / "segger/data/tiling.py"
    changed.write_text(changed.read_text().replace("margin / 2", "margin / 3"))
    assert "Tiling in data/tiling.py is changed or missing. It knows dpeerlab/segger at" in refusal(
        source=tmp_path / "changed"
    )
    assert "uniform prediction mode" in refusal("--prediction-mode", "uniform")
    table = pl.read_parquet(small / "transcripts.parquet")
    table.with_columns(cell_id=pl.lit("UNASSIGNED")).write_parquet(small / "transcripts.parquet")
    assert refusal().startswith("segger: the slide has no cells")
    table.drop("feature_name").write_parquet(small / "transcripts.parquet")
    assert "has no column feature_name" in refusal()
    (small / "nucleus_boundaries.parquet").unlink()
    assert "has no nucleus_boundaries.parquet" in refusal()
