import numpy as np
import pytest


@pytest.fixture
def blobs():
    """300 rows from two unit normals 8 apart, and their clusters."""
    rng = np.random.default_rng(0)
    truth = rng.permutation(np.repeat([0, 1], [170, 130]))
    return rng.standard_normal((300, 2)) + np.outer(truth, [8, 0]), truth
