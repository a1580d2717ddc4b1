"""How many clusters do your data hold, and how sure is that?"""

from typing import TYPE_CHECKING

from dimmix._lazy import lazy_names

if TYPE_CHECKING:
    from dimmix import datasets, processes
    from dimmix.estimators.mixture_models import DPM, MFM
    from dimmix.families.gaussian import Gaussian, IndependentGaussian

__version__ = "0.1.0"
__all__ = ["DPM", "MFM", "Gaussian", "IndependentGaussian", "datasets", "processes"]

__getattr__ = lazy_names(
    __name__,
    {
        "DPM": "estimators.mixture_models",
        "MFM": "estimators.mixture_models",
        "Gaussian": "families.gaussian",
        "IndependentGaussian": "families.gaussian",
        "StudentT": "families.gaussian",
        "HMFM": "estimators.hierarchical_models",
        "HDP": "estimators.hierarchical_models",
        "MFFM": "estimators.feature_models",
        "IBP": "estimators.feature_models",
        "LinearGaussian": "families.linear_gaussian",
        "Categorical": "families.categorical",
        "Multinomial": "families.multinomial",
        "Poisson": "families.poisson",
        "Columns": "families.columns",
        "datasets": "datasets",
        "processes": "processes",
    },
)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
