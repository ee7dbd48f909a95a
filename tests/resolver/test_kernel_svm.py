import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics.pairwise import pairwise_kernels

from resolver.kernel_svm import KernelSettings


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
def test_the_kernels_are_those_that_scikit_learn_fits_with(kernel, form):
    rows, columns = (np.random.default_rng(n).normal(size=(n, 6)).clip(0) for n in (4, 7))
    shape = {"gamma": 0.3, "degree": 2, "coef0": 1}
    theirs = pairwise_kernels(rows, columns, kernel, filter_params=True, **shape)
    assert KernelSettings(1, 0.3, kernel=kernel).matrix(form(rows), form(columns)) == pytest.approx(
        theirs
    )
