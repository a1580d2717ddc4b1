"""Whether the computation can be trusted, and what was computed."""

import math
from collections.abc import Mapping
from typing import Any

from dimmix import plots
from dimmix.plots._models import subject_of
from dimmix.report.parts import Alert, Cell, Part, Section, Table, heads, panels, picture
from dimmix.text import counted, with_reasons

_MEANINGS = {
    "log_joint": "how well a draw fits, on a log scale",
    "n_components": "S, the number in the whole population",
}


def diagnostics(model: Any) -> Section:
    posterior, subject = model.posterior_, subject_of(model)
    run = (
        f"The answer comes from {counted(posterior.n_chains, 'chain')} of "
        f"{counted(posterior.n_draws, 'draw')}. A draw is one plausible set of {subject}s, and a "
        "chain is a series of them from its own random start."
    )
    verdict: Part = "Yes: the chains agree, and have drawn enough."
    if posterior.n_chains == 1:
        verdict = "As far as one chain can show: its two halves agree, and it has drawn enough."
    if fault := posterior.verdict.fault:
        verdict = Alert(f"No: {fault}. {model._advice()}")
    left, right = panels(2, 2.2)
    plots.trace(model, ax=left)
    plots.trace(model, "log_joint", ax=right).set_ylabel("fit (log_joint)")
    meanings = _MEANINGS | {posterior._count_name: f"the number of {subject}s in the data"}
    rows = [
        [
            Cell(name, note=meanings.get(name)),
            *(Cell(_figure(value)) for value in (row["mean"], row["sd"])),
            Cell("–" if math.isnan(row["ess"]) else f"{row['ess']:,.0f}"),
            Cell("–" if math.isnan(row["r_hat"]) else f"{row['r_hat']:.3f}"),
        ]
        for name, row in posterior.diagnostics().iterrows()
    ]
    return Section(
        "Did the computation settle?",
        [
            verdict,
            run,
            picture(
                left,
                "The count and the fit, draw by draw",
                "Each colour is a chain. They should overlap, with no drift. Chains at one count "
                "are drawn slightly apart.",
            ),
            Table(
                heads("Quantity", "Mean", "Standard deviation", "Effective draws", "R-hat"),
                rows,
                "R-hat is 1 when the chains agree; above 1.05 is a warning. Effective draws are "
                "how many independent ones the run is worth, with a dash if the value never moved.",
            ),
        ],
    )


def method(model: Any, notes: list[str], left_out: Mapping[str, str]) -> Section:
    subject, seed = subject_of(model), model._fitted_parameters()["random_state"]
    parts: list[Part] = [f"{note}." for note in notes]
    if left_out:
        parts.append(f"Left out: {with_reasons(left_out, 50)}.")
    if seed is not None:
        parts.append(f"Random seed: {seed}.")
    parts.append(
        f"Every probability here assumes that the model describes a {subject} well. Where it does "
        f"not, one real {subject} can show up as several, and more data make that likelier."
    )
    return Section("The model", parts)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value:.3g}"
