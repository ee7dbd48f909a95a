"""Model files: named arrays and one JSON description, in safetensors, so nothing in them runs."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save
from scipy import sparse

from resolver.errors import ModelError
from resolver.files import replacing

FORMAT_VERSION = 1
STARTERS = Path(__file__).with_name("starters")


def save_arrays(
    path: Path, kind: str, arrays: Mapping[str, np.ndarray], description: Mapping[str, Any]
) -> None:
    """The file appears whole or not at all."""
    header = {"kind": kind, "format": str(FORMAT_VERSION), "description": json.dumps(description)}
    with replacing(path) as partial:
        partial.write_bytes(save({n: np.ascontiguousarray(a) for n, a in arrays.items()}, header))


def load_arrays(path: Path, kind: str) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    try:
        with safe_open(path, "numpy") as file:
            header = file.metadata() or {}
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (OSError, SafetensorError) as error:
        raise ModelError(f"{path} cannot be read as a {kind} file: {error}") from error
    if header.get("kind") != kind:
        raise ModelError(f"{path} is not a {kind} file.")
    if int(header["format"]) > FORMAT_VERSION:
        raise ModelError(f"{path} was written by a newer Anaphora Workbench: upgrade to open it.")
    return arrays, json.loads(header["description"])


def kind_of(path: Path) -> str | None:
    try:
        with safe_open(path, "numpy") as file:
            return (file.metadata() or {}).get("kind")
    except (OSError, SafetensorError):
        return None  # Loading it will say what is wrong.


def pack_matrix(prefix: str, matrix: sparse.csr_matrix) -> dict[str, np.ndarray]:
    parts = {
        "data": matrix.data.astype(np.float32),
        "indices": matrix.indices,
        "indptr": matrix.indptr,
        "shape": np.array(matrix.shape),
    }
    return {f"{prefix}.{name}": array for name, array in parts.items()}


def unpack_matrix(arrays: Mapping[str, np.ndarray], prefix: str) -> sparse.csr_matrix:
    data, indices, indptr, shape = (
        arrays[f"{prefix}.{n}"] for n in ("data", "indices", "indptr", "shape")
    )
    return sparse.csr_matrix((data.astype(np.float64), indices, indptr), shape=tuple(shape))
