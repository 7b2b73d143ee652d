"""The checks and plumbing around Segger: versions, imports, slides, ranks and output."""

# ruff: noqa: E402
import pytest

pl = pytest.importorskip("polars")

import signal
import sys
import types

import numpy as np
import torch

import geodet
import ranks
from geodet.compat.segger import (
    SetupError,
    SlideError,
    VersionError,
    imports,
    launch,
    models,
    output,
    sharing,
    slides,
    tables,
    versions,
)
from tools.benchmark.slides import make_slide

SOURCE = '''
class Tiles:
    """Some."""
    def size(self, unit=""):
        return f"{self.count:>{4}} of {unit!r}", 1.0
def other(): pass
'''
# Python 3.11 and 3.12, whose trees differ, both give this.
KNOWN = {
    "the first": {"tiles.py": {"Tiles": "1669b34b6017"}},
    "the second": {"no.py": {"a": "", "b": ""}},
}


def test_a_version_is_known_by_its_code_alone(tmp_path):
    restyled = SOURCE.replace("Some.", "More.").replace("1.0", "(1.)  # one").replace("pass", "1")
    for text in SOURCE, restyled, "\ufeff" + SOURCE.replace("\n", "\r\n\r\n"):
        (tmp_path / "tiles.py").write_bytes(text.encode())
        assert versions.identify(tmp_path, KNOWN) == "the first"


@pytest.mark.parametrize(
    "text", [SOURCE.replace("1.0", "1"), SOURCE.replace('=""', "=None"), "", "class Tiles(", None]
)
def test_another_version_is_told_the_known_ones(tmp_path, text):
    if text is not None:
        (tmp_path / "tiles.py").write_text(text)
    with pytest.raises(VersionError, match=r"Tiles in tiles\.py .* knows the first, the second"):
        versions.identify(tmp_path, KNOWN)


def test_only_the_one_module_gets_other_imports():
    module = types.ModuleType("user")
    imports.answer(module, {"rapid": imports.absent("rapid", served=abs)})
    source = """
import json, rapid.arrays
from rapid.deep.inside import Frame
def typed(frame: Frame | rapid.Series): pass
def later():
    import rapid as again
    return again.served(-3)
"""
    exec(source, vars(module))
    assert module.later() == 3 and module.json is sys.modules["json"]
    with pytest.raises(geodet.UnsupportedError, match=r"calls rapid\.deep\.inside\.Frame"):
        module.Frame()
    with pytest.raises(ModuleNotFoundError):
        __import__("rapid")


def rewrite(name, change):
    return lambda folder: change(pl.read_parquet(folder / name)).write_parquet(folder / name)


@pytest.mark.parametrize(
    ("harm", "words"),
    [
        (lambda folder: (folder / "cell_boundaries.parquet").unlink(), "has no cell_boundaries"),
        (lambda folder: (folder / "experiment.xenium").unlink(), "has no experiment.xenium"),
        (lambda folder: (folder / "experiment.xenium").write_text("{}"), "analysis_sw_version"),
        (lambda folder: (folder / "experiment.xenium").write_text("{"), "cannot be read as JSON"),
        (lambda folder: (folder / "transcripts.parquet").write_text("x,y"), "cannot be read"),
        (lambda folder: [path.unlink() for path in folder.iterdir()], "none of the files"),
        (
            rewrite("transcripts.parquet", lambda table: table.drop("qv")),
            "has no column qv; it has",
        ),
        (rewrite("transcripts.parquet", pl.DataFrame.clear), "transcripts.parquet has no rows"),
        (rewrite("nucleus_boundaries.parquet", pl.DataFrame.clear), "parquet has no cells"),
        (
            rewrite("cell_boundaries.parquet", lambda table: table.shift(2)),
            "2 rows with no cell_id",
        ),
        (
            rewrite("cell_boundaries.parquet", lambda table: table.sort("vertex_x")),
            "outline of cell 'cell.-1' in scattered rows",
        ),
        (
            rewrite("cell_boundaries.parquet", lambda table: table.slice(23)),
            "fewer than 3 vertices for cell 'cell0-1'",
        ),
        (
            rewrite("transcripts.parquet", lambda table: table.cast({"x_location": pl.String})),
            "has String in x_location, expected numbers",
        ),
    ],
)
def test_what_a_folder_lacks_is_named(tmp_path, harm, words):
    make_slide(tmp_path, 100, 4, 3)
    slides.check_files(tmp_path)
    harm(tmp_path)
    with pytest.raises(SlideError, match=words):
        slides.check_files(tmp_path)


def test_what_a_cosmx_folder_lacks_is_named(tmp_path):
    (tmp_path / "a_tx_file.csv").write_text("x_global_px,y_global_px,cell,CellComp\n1,2,a,None\n")
    (tmp_path / "a_fov_positions_file.csv").write_text("FOV,X_mm,Y_mm\n1,0,0\n")
    (tmp_path / "CellLabels").mkdir()
    with pytest.raises(SlideError, match="has no CompartmentLabels, which a CosMx slide needs"):
        slides.check_files(tmp_path)
    (tmp_path / "CompartmentLabels").mkdir()
    with pytest.raises(SlideError, match="has no column target"):
        slides.check_files(tmp_path)


def test_too_little_to_train_on_is_named():
    cells, genes = pl.Series([*"aaabbbc", None]), pl.Series([*"xyxyxyzz"])
    slides.check_cells(cells, genes, "abc", 3, 3)
    for arguments, words in [
        ((cells[7:], genes[7:], "abc", 3, 3), "has no cells"),
        ((cells, genes, "ac", 3, 3), "1 cells .* no outline around them, such as 'b'"),
        ((cells, genes, "abc", 3, 4), "0 of the slide's 3 genes have 4"),
        ((cells, genes, "abc", 4, 3), "0 of the slide's cells have 4"),
    ]:
        with pytest.raises(SlideError, match=words):
            slides.check_cells(*arguments)
    table = pl.DataFrame({"row_index": [5, 6, 7], "x": [0.0, None, 1], "y": [0.0, 0, np.inf]})
    with pytest.raises(SlideError, match=r"2 transcripts .* in row 6"):
        slides.check_positions(table)


def test_outlines_that_miss_their_transcripts_are_named():
    owned = np.stack([np.arange(20), np.arange(20) // 10])
    slides.check_candidates(owned, owned[:, :2], 30)
    for candidates in owned[:, :0], np.stack([owned[0], 1 - owned[1]]):
        with pytest.raises(SlideError, match="only 0 of 20 nuclear transcripts"):
            slides.check_candidates(owned, candidates, 30)


def test_an_earlier_runs_cells_are_set_aside(tmp_path):
    (tmp_path / "segger_anndata.h5ad").write_text("old")
    with output.staged(tmp_path) as folder:
        (folder / output.RESULT).write_text("new")
    found = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert found == {output.RESULT: "new", "earlier_segger_anndata.h5ad": "old"}


@pytest.mark.filterwarnings("ignore")  # Lightning's advice
def test_training_that_is_terminated_fails(monkeypatch):
    from lightning.pytorch import LightningModule

    class Ended(LightningModule):
        def training_step(self, batch):
            signal.raise_signal(signal.SIGTERM)

        def configure_optimizers(self):
            return None

    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    trainer = launch.trainer(accelerator="cpu", max_epochs=2, barebones=True)
    before = signal.getsignal(signal.SIGTERM)
    with pytest.raises(SystemExit) as ended:
        trainer.fit(Ended(), torch.utils.data.DataLoader(range(3)))
    signal.signal(signal.SIGTERM, before)
    assert ended.value.code == 143


def test_tables_keep_their_order_for_a_while():
    keys = np.random.default_rng(0).integers(1000, size=300_000)
    table, before = pl.DataFrame({"key": keys}), dict(vars(pl.DataFrame))
    with tables.in_order():
        assert table.unique()["key"].to_list() == list(dict.fromkeys(keys.tolist()))
        assert np.array_equal(table.join(table.unique(), on="key")["key"], keys)
    assert dict(vars(pl.DataFrame)) == before


def test_output_is_whole_or_absent(tmp_path):
    (tmp_path / output.RESULT).write_text("old")
    with pytest.raises(OSError, match="full"), output.staged(tmp_path) as folder:
        (folder / output.RESULT).write_text("new")
        raise OSError("full")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
    with output.staged(tmp_path) as folder:
        for name in output.RESULT, "table":
            (folder / name).write_text("new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["new", "new"]


@pytest.fixture
def set_variables(monkeypatch):
    def set_variables(text):
        for name in [
            "RANK",
            "NODE_RANK",
            "GROUP_RANK",
            "LOCAL_RANK",
            "WORLD_SIZE",
            "LOCAL_WORLD_SIZE",
        ]:
            monkeypatch.delenv(name, raising=False)
        for setting in text.split():
            monkeypatch.setenv(*setting.split("="))

    return set_variables


@pytest.mark.parametrize(
    ("variables", "gpus", "layout", "first"),
    [
        ("", 0, (1, 1), True),
        ("", 4, (4, 1), True),
        ("LOCAL_WORLD_SIZE=3", 0, (3, 1), True),
        ("WORLD_SIZE=4 LOCAL_RANK=3 NODE_RANK=0", 4, (4, 1), False),
        ("WORLD_SIZE=8 NODE_RANK=1", 4, (4, 2), False),
        ("WORLD_SIZE=2 NODE_RANK=1 LOCAL_RANK=0", 1, (1, 2), False),
        ("WORLD_SIZE=3 NODE_RANK=2 LOCAL_RANK=0", 0, (1, 3), False),
        ("WORLD_SIZE=3 LOCAL_RANK=2", 0, (3, 1), False),
        ("WORLD_SIZE=4 LOCAL_WORLD_SIZE=2 GROUP_RANK=1 LOCAL_RANK=0 RANK=2", 8, (2, 2), False),
    ],
)
def test_layout(set_variables, variables, gpus, layout, first):
    set_variables(variables)
    assert (launch.layout(gpus), launch.is_first()) == (layout, first)


@pytest.mark.parametrize(
    ("variables", "gpus", "words"),
    [
        ("WORLD_SIZE=2 LOCAL_WORLD_SIZE=2 LOCAL_RANK=0", 1, "2 ranks and sees 1 GPUs"),
        ("WORLD_SIZE=4 NODE_RANK=1 LOCAL_RANK=1", 0, "set WORLD_SIZE and LOCAL_WORLD_SIZE"),
        ("WORLD_SIZE=2 RANK=1", 0, "RANK is not 0"),
        ("WORLD_SIZE=two", 0, "WORLD_SIZE is 'two'"),
    ],
)
def test_a_layout_that_would_hang_is_refused(set_variables, variables, gpus, words):
    set_variables(variables)
    with pytest.raises(SetupError, match=words):
        launch.layout(gpus)


def test_a_rank_takes_its_own_gpu(set_variables, monkeypatch):
    set_variables("LOCAL_RANK=2")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(launch, "backends", lambda: {"cuda": types.SimpleNamespace(problem=None)})
    assert launch.own_device() == torch.device("cuda", 2)
    monkeypatch.setattr(launch, "backends", dict)
    with pytest.raises(SetupError, match="a GPU that geodet cannot use"):
        launch.own_device()


def test_batches_are_halved_until_they_go_round():
    assert sharing.evened([[0, 1, 2, 3], [4]], 3) == [[0, 1], [4], [2, 3]]
    assert sharing.evened([[0, 1]], 3) == [[0], [1]]
    assert sharing.evened([], 3) == []


class Network(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.sometimes, self.never = torch.nn.LazyLinear(1), torch.nn.LazyLinear(1)

    def forward(self, rows):
        loss = self.sometimes(rows).sum() if len(rows) else rows.sum()
        return models.reaching_all(loss, self)


def share_and_train(device):
    with ranks.process_group(device) as own:
        rank, found = sharing.place()[0], {}
        for count in 1, 100:
            batches = [[number] for number in range(count)]
            share = list(sharing.loader(range(1000, 1100), batches, sum))
            found[count] = share, sharing.gathered(share, count)
        sharing.expect_same("numbers", [torch.ones(3, device=own)])
        with pytest.raises(SetupError, match="ranks 0 and 2 have different numbers"):
            sharing.expect_same("numbers", [torch.tensor([rank // 2])])
        network = Network().to(own)
        models.make_lazy_layers(network, lambda: network(torch.ones(1, 4, device=own)))
        wrapped = torch.nn.parallel.DistributedDataParallel(network)
        for _ in range(2):
            wrapped(torch.ones(rank, 4, device=own)).backward()
        return found, sharing.from_first(rank), network.sometimes.weight.grad.tolist()


def test_three_ranks_share_tiles_and_train_with_unused_layers(device):
    for rank, (found, first, gradient) in enumerate(ranks.run(share_and_train, device, 3)):
        assert found[1] == ([1000], None if rank else [1000])
        assert found[100][0][:33] == list(range(1000 + rank, 1099, 3)) and len(found[100][0]) == 34
        assert found[100][1] == (None if rank else list(range(1000, 1100)))
        assert first == 0 and gradient == [pytest.approx([2] * 4)]


def test_repeatably_restores_the_settings():
    threads = torch.get_num_threads()
    with models.repeatably():
        assert torch.get_num_threads() == 1 and torch.are_deterministic_algorithms_enabled()
    assert torch.get_num_threads() == threads and not torch.are_deterministic_algorithms_enabled()
