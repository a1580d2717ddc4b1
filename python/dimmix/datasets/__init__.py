"""The data that come with dimmix."""

from pathlib import Path

import numpy as np

GALAXY_FILE = Path(__file__).with_name("galaxy.csv")


def galaxy() -> np.ndarray:
    """The velocities of 82 galaxies, in 1000 km/s, with shape (82, 1).

    From Postman, Huchra and Geller (1986) and Roeder (1990), as given in R's MASS package but with
    its known misprint, 26.690, put back to 26.960.
    """
    return np.loadtxt(GALAXY_FILE, skiprows=1, ndmin=2)
