"""String and tree kernels for scikit-learn. These names are public; the submodules are not."""

from resolver.kernels.base import Kernel
from resolver.kernels.structured import (
    PartialTreeKernel,
    StringKernel,
    SyntacticTreeKernel,
    WordSequenceKernel,
)
from resolver.kernels.vectors import PolynomialKernel, RBFKernel

__all__ = [
    "Kernel",
    "PartialTreeKernel",
    "PolynomialKernel",
    "RBFKernel",
    "StringKernel",
    "SyntacticTreeKernel",
    "WordSequenceKernel",
]
