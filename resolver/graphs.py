"""Builds networks for ONNX Runtime: 8-bit matrix products on a CPU, 32-bit ones on a GPU."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnxruntime
from onnx import helper, numpy_helper

_GPU = "CUDAExecutionProvider"
_CONTRIB = "com.microsoft"
_CONTRIB_OPS = frozenset({"DynamicQuantizeMatMul", "DynamicQuantizeLSTM", "FusedMatMul", "Gelu"})
# AVX2 adds pairs of products in 16 bits, which weights of a full 8 bits can overflow.
_LARGEST_WEIGHT = 63

Value = str | np.ndarray  # The name of a node's output, or a constant.


def has_gpu() -> bool:
    return _GPU in onnxruntime.get_available_providers()


class Graph:
    """Each method adds nodes and returns the name of their result."""

    def __init__(self, *, exact: bool = False) -> None:
        self.exact = exact or has_gpu()
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._inputs: list[Any] = []

    def input(self, name: str, dtype: type = np.float32) -> str:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, kind, None))
        return name

    def op(self, kind: str, *inputs: Value, **attributes: Any) -> str:
        return self.ops(kind, 1, *inputs, **attributes)[0]

    def ops(self, kind: str, count: int, *inputs: Value, **attributes: Any) -> list[str]:
        """For an operator with several results."""
        names = [f"{kind}{len(self._nodes)}.{n}" for n in range(count)]
        domain = _CONTRIB if kind in _CONTRIB_OPS else None
        given = list(map(self._name, inputs))
        self._nodes.append(helper.make_node(kind, given, names, domain=domain, **attributes))
        return names

    def reshape(self, values: str, *shape: int) -> str:
        return self.op("Reshape", values, np.array(shape))

    def rows(self, values: str, start: int, end: int = 2**31) -> str:
        return self.op("Slice", values, np.array([start]), np.array([end]), np.array([0]))

    def exact_linear(self, values: str, weight: np.ndarray, bias: np.ndarray) -> str:
        return self.op("Gemm", values, weight, bias, transB=1)

    def linear(
        self, values: str, weight: np.ndarray, bias: np.ndarray, sizes: np.ndarray | None = None
    ) -> str:
        """All the values are rounded to one step, so outsize columns are divided by `sizes`."""
        if self.exact:
            return self.exact_linear(values, weight, bias)
        if sizes is not None:
            values, weight = self.op("Mul", values, 1 / sizes), weight * sizes
        rounded, steps = quantize(weight)
        return self.op("DynamicQuantizeMatMul", values, rounded.T, steps, "", bias)

    def linear_by_row(self, values: str, weight: np.ndarray, bias: np.ndarray) -> str:
        """For values that are mostly positive, and far larger in some rows than in others."""
        if self.exact:
            return self.exact_linear(values, weight, bias)
        largest = self.op(
            "Max", self.op("ReduceMax", values, axes=[1]), np.full(1, 0.1, np.float32)
        )
        rounded, steps = quantize(weight)
        scaled = self.op("Div", values, largest)
        product = self.op("DynamicQuantizeMatMul", scaled, rounded.T, steps)
        return self.op("Add", self.op("Mul", product, largest), bias)

    def compile(self, outputs: Sequence[str]) -> "Network":
        results = [helper.make_empty_tensor_value_info(name) for name in outputs]
        model = helper.make_model(
            helper.make_graph(self._nodes, "network", self._inputs, results, self._constants),
            ir_version=9,
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)],
        )
        return Network(model.SerializeToString())

    def _name(self, value: Value) -> str:
        if isinstance(value, str):
            return value
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name


class Network:
    def __init__(self, model: bytes) -> None:
        options = onnxruntime.SessionOptions()
        threads = os.environ.get("OMP_NUM_THREADS", "")
        options.intra_op_num_threads = int(threads) if threads.isdecimal() else 0
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_mem_pattern = False  # It would keep a plan for every length of input.
        options.log_severity_level = 3
        providers = [_GPU] * has_gpu() + ["CPUExecutionProvider"]
        self._session = onnxruntime.InferenceSession(model, options, providers)

    def run(self, inputs: Mapping[str, np.ndarray]) -> list[np.ndarray]:
        return self._session.run(None, inputs)


def quantize(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whole numbers, and the size of their step in each row."""
    steps = np.maximum(np.abs(weight).max(axis=-1), 1e-8) / np.float32(_LARGEST_WEIGHT)
    return np.rint(weight / steps[..., None]).astype(np.int8), steps
