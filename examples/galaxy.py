"""The number of components in the galaxy data, beside Miller and Harrison's (2018) Table 1."""

import numpy as np
from matplotlib.figure import Figure
from scipy import stats
from study import BLUE, INK, Study, command_line, table

import dimmix as dm

PUBLISHED = {2: 0.000, 3: 0.060, 4: 0.134, 5: 0.187, 6: 0.194, 7: 0.158, 8: 0.110}


def run(n_draws: int) -> tuple[np.ndarray, np.ndarray, float]:
    """The posterior of S under Richardson and Green's prior, its errors, and the worst R-hat."""
    family = dm.IndependentGaussian(resolution=0)
    model = dm.MFM(family=family, prior=stats.randint(1, 31), gamma=1, random_state=0, n_jobs=1)
    model.set_params(n_chains=4, n_warmup=n_draws // 10, n_draws=n_draws)
    posterior = model.fit(dm.datasets.galaxy()).posterior_
    r_hat = posterior.diagnostics()["r_hat"].max()
    return posterior.pmf("n_components"), posterior.pmf_error("n_components"), r_hat


def figure(pmf: np.ndarray) -> Figure:
    figure = Figure((6, 2.6))
    ax, counts = figure.subplots(), np.arange(1, 16)
    ours = ax.bar(counts, pmf[counts], color=BLUE, alpha=0.6)
    (theirs,) = ax.plot(list(PUBLISHED), list(PUBLISHED.values()), "o", color=INK, clip_on=False)
    ax.set(xlabel="components, $S$", ylabel="posterior probability", xticks=counts)
    ax.legend([ours, theirs], ["dimmix", "Miller and Harrison (2018)"])
    return figure


def main(study: Study) -> np.ndarray:
    pmf, errors, r_hat = study.kept(run, 25_000 if study.quick else 1_000_000)
    study.draw("galaxy-table", figure, pmf)
    table(
        ["s", *map(str, PUBLISHED)],
        [
            ["published", *(f"{value:.3f}" for value in PUBLISHED.values())],
            ["dimmix", *(f"{pmf[s]:.4f}" for s in PUBLISHED)],
            ["Monte Carlo error", *(f"{errors[s]:.4f}" for s in PUBLISHED)],
        ],
    )
    print(f"\nThe largest R-hat is {r_hat:.3f}.")
    return pmf


if __name__ == "__main__":
    main(command_line(__doc__))
