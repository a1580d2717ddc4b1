"""How many clusters, topics or features do your data hold, and how sure is that?"""

from typing import TYPE_CHECKING

from dimmix._lazy import lazy_names

if TYPE_CHECKING:
    from dimmix import datasets as datasets
    from dimmix import files as files
    from dimmix import plots as plots
    from dimmix import processes as processes
    from dimmix.estimators.feature_models import IBP as IBP
    from dimmix.estimators.feature_models import MFFM as MFFM
    from dimmix.estimators.hierarchical_models import HDP as HDP
    from dimmix.estimators.hierarchical_models import HMFM as HMFM
    from dimmix.estimators.mixture_models import DPM as DPM
    from dimmix.estimators.mixture_models import MFM as MFM
    from dimmix.families.categorical import Categorical as Categorical
    from dimmix.families.columns import Columns as Columns
    from dimmix.families.gaussian import Gaussian as Gaussian
    from dimmix.families.gaussian import IndependentGaussian as IndependentGaussian
    from dimmix.families.gaussian import StudentT as StudentT
    from dimmix.families.linear_gaussian import LinearGaussian as LinearGaussian
    from dimmix.families.multinomial import Multinomial as Multinomial
    from dimmix.families.poisson import Poisson as Poisson
    from dimmix.storage import load as load

__version__ = "0.1.0"

_MODULE_OF = {
    "MFM": "estimators.mixture_models",
    "DPM": "estimators.mixture_models",
    "HMFM": "estimators.hierarchical_models",
    "HDP": "estimators.hierarchical_models",
    "MFFM": "estimators.feature_models",
    "IBP": "estimators.feature_models",
    "Categorical": "families.categorical",
    "Columns": "families.columns",
    "Gaussian": "families.gaussian",
    "IndependentGaussian": "families.gaussian",
    "LinearGaussian": "families.linear_gaussian",
    "Multinomial": "families.multinomial",
    "Poisson": "families.poisson",
    "StudentT": "families.gaussian",
    "load": "storage",
    "datasets": "datasets",
    "files": "files",
    "plots": "plots",
    "processes": "processes",
}
__all__ = list(_MODULE_OF)
__getattr__ = lazy_names(__name__, _MODULE_OF)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
