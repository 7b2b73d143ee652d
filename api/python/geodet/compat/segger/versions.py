"""Checks that what geodet replaces in Segger, or relies on, is what it was written for."""

import ast
import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from geodet.compat.segger.errors import VersionError

Digests = Mapping[str, Mapping[str, str]]
"""By file, and then by the name of a function or class in it."""

KNOWN: Mapping[str, Digests] = {
    "dpeerlab/segger at commit f7b39b1": {
        "__init__.py": {"configure_memory": "e56c6550907a", "free_mem_str": "a6cd251e6ae1"},
        "cli/segment.py": {"segment": "c09774765a8b"},
        "data/data_module.py": {"ISTDataModule": "5bb056d626c7"},
        "data/partition/sampler.py": {"PartitionSampler": "b5c7484c8452"},
        "data/tile_dataset.py": {
            "TileFitDataset": "5f9e690410da",
            "TilePredictDataset": "ef5d90571a1e",
        },
        "data/tiling.py": {"Tiling": "0c08c41aea87", "QuadTreeTiling": "3112791b6a60"},
        "data/utils/anndata.py": {"setup_anndata": "120a2a54a069"},
        "data/utils/heterodata.py": {"setup_heterodata": "6e39e723c8e5"},
        "data/utils/neighbors.py": {
            "phenograph_rapids": "a8922f9cabe2",
            "kdtree_neighbors": "b8ca40bedb5b",
            "setup_transcripts_graph": "02e83348d8d7",
            "setup_segmentation_graph": "3c35bb3fdbc7",
            "setup_prediction_graph": "b16a2659d2fd",
        },
        "data/writer.py": {"ISTSegmentationWriter": "e2e9da980286"},
        "debug/prediction.py": {"run_prediction_only": "0dfdfbe6ba81"},
        "debug/segmentation.py": {"run_segmentation_only": "8793248b8801"},
        "geometry/conversion.py": {
            "points_to_geoseries": "eb9aeaf78b20",
            "polygons_to_geoseries": "51c709c02d08",
        },
        "geometry/quadtree.py": {
            "get_quadtree_kwargs": "86c17c34a051",
            "get_quadtree_index": "256afe8addd1",
            "get_quadrant_bounds": "09b4131e45a8",
            "quadtree_to_geoseries": "03e9a254139b",
        },
        "geometry/query.py": {
            "_points_in_polygons_contains": "0b64fb304214",
            "_points_in_polygons_intersects": "0ab51d8ddfaa",
            "points_in_polygons": "516732107f0a",
        },
        "io/fields.py": {
            "XeniumTranscriptFields": "8f2a33726060",
            "XeniumBoundaryFields": "eecd4bfb7b7a",
            "CosMxTranscriptFields": "822c1c5776b9",
            "StandardTranscriptFields": "5a7efb20a3ef",
            "StandardBoundaryFields": "d3ffce958809",
            "TrainingTranscriptFields": "90404239ff64",
        },
        "io/utils.py": {"contours_to_polygons": "c939acbc2be5"},
        "models/ist_encoder.py": {
            "Positional2dEmbedder": "f08b9b70bae2",
            "SkipGAT": "fabdf82de650",
            "ISTEncoder": "0a51922e40bc",
        },
        "models/lightning_model.py": {"LitISTEncoder": "97ef6412a923"},
    }
}


def _is_text(node: Any) -> bool:
    """A docstring, or the empty piece that some Pythons put in an f-string."""
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)
    return isinstance(node, ast.Constant) and node.value == ""


def _outline(node: Any) -> Any:
    """Unlike `ast.dump`, the same in every Python: fields that a later one adds are empty."""
    if isinstance(node, list):
        return [_outline(item) for item in node]
    if not isinstance(node, ast.AST):
        return ascii(node)
    fields = {name: value for name, value in ast.iter_fields(node) if value not in (None, [])}
    for name in fields.keys() & {"values" if isinstance(node, ast.JoinedStr) else "body"}:
        if isinstance(fields[name], list):
            fields[name] = [item for item in fields[name] if not _is_text(item)]
    return type(node).__name__, [(name, _outline(fields[name])) for name in sorted(fields)]


def digests(path: Path, names: Iterable[str]) -> dict[str, str]:
    """Of those definitions that the file has. Comments, docstrings and layout do not count."""
    try:
        statements = ast.parse(path.read_bytes()).body
    except (OSError, SyntaxError):
        return {}
    defined = {getattr(statement, "name", None): statement for statement in statements}
    return {
        name: hashlib.sha256(repr(_outline(defined[name])).encode()).hexdigest()[:12]
        for name in names
        if name in defined
    }


def identify(package: Path, known: Mapping[str, Digests] = KNOWN) -> str:
    """The known version that the package's folder holds."""
    differences = []
    for version, files in known.items():
        changed = []
        for file, expected in files.items():
            found = digests(package / file, expected)
            changed += [
                f"{name} in {file}" for name in expected if found.get(name) != expected[name]
            ]
        if not changed:
            return version
        differences.append(changed)
    first, *others = min(differences, key=len)
    raise VersionError(
        f"the Segger in {package} is not one that geodet knows: {first} is changed or missing"
        f"{f', and so are {len(others)} more' if others else ''}. It knows {', '.join(known)}"
    )
