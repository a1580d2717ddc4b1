"""How many there are, and how far that rests on the prior."""

from typing import Any

import numpy as np

from dimmix import plots, priors
from dimmix.plots._models import Subject, subject_of
from dimmix.posterior.sensitivity import Reweighted, other_priors, reweight
from dimmix.report.parts import Alert, Cell, Part, Section, Table, panels, percent, picture
from dimmix.summaries.counts import interval
from dimmix.text import counted, listing

_SMALL_SHARE = 0.01
_MOST_COUNTS = 5
_TWINS = {"DPM": "MFM", "HDP": "HMFM", "IBP": "MFFM"}


def answer(model: Any) -> Section:
    subject, posterior = subject_of(model), model.posterior_
    pmf, estimate = posterior.pmf(), len(model.weights_)
    mode = int(pmf.argmax())
    low, high = interval(pmf)
    sure = f"The likeliest number of {subject}s is {mode}, with probability {percent(pmf[mode])}."
    if pmf[mode] < 0.5:
        sure = f"These data leave the number open. {sure}"
    if low < high:
        span = f"{low} or {high}" if high == low + 1 else f"from {low} to {high}"
        sure += f" With at least 95% probability it is {span}."
    parts: list[Part] = [sure]
    if fault := posterior.verdict.fault:
        parts.append(Alert(f"Do not rely on this yet. The run has not converged: {fault}."))
    if mode != estimate:
        parts.append(
            f"The finer {subject}s come and go from one plausible answer to the next, so this page "
            f"shows the {estimate} that sum those answers up best."
        )
    large = posterior.pmf(min_share=_SMALL_SHARE)
    if large.argmax() != mode and large.argmax() > 0:
        units = "tokens" if subject is Subject.TOPIC else "rows"
        parts.append(
            f"Counting only {subject}s with at least {_SMALL_SHARE:.0%} of the {units}, the "
            f"likeliest number is {large.argmax()} ({percent(large.max())})."
        )
    ax = plots.count(model, ax=panels(1, 2.5)[0])
    caption = (
        "Grey is what the model expected before it saw the data (the prior), and blue is what it "
        "believes now (the posterior). Any whiskers show how far a rerun could move a bar."
    )
    parts.append(picture(ax, f"The prior and posterior of the number of {subject}s", caption))
    return Section("", parts)


def sensitivity(model: Any) -> Section:
    title, subject = "Would another prior change the answer?", subject_of(model)
    fitted = model._fitted_parameters().get("prior")
    if fitted is None:
        name = type(model).__name__
        return Section(
            title,
            [
                f"The {name} assumes that there are endlessly many {subject}s, of which the data "
                "show some. It has no prior on their number to change, and it tends to add a few "
                f"tiny ones. To count {subject}s, fit the {_TWINS.get(name, 'MFM')}."
            ],
        )
    own, others = model.posterior_.pmf(), other_priors(model)
    results = {words: reweight(model, prior) for words, prior in others.items()}
    sound = {words: one.pmf for words, one in results.items() if not one.fault}
    summed = np.sum([own, *sound.values()], axis=0)
    likely = np.argsort(-summed, kind="stable")[:_MOST_COUNTS]
    shown = np.sort(likely[summed[likely] >= min(0.01, summed.max())])
    head = [Cell("Prior"), Cell("Likeliest"), Cell("95% range")]
    head += [Cell(counted(int(count), subject)) for count in shown]
    rows = [[_name("As fitted", fitted), *_cells(own, shown)]]
    rows += [[_name(words, others[words]), *_cells(pmf, shown)] for words, pmf in sound.items()]
    caption = (
        f"Each is a prior on S, the number of {subject}s in the whole population, including any "
        "that these data happen to miss. Nothing was refitted: each draw is weighted by the ratio "
        "of the new prior to the old at its S."
    )
    parts: list[Part] = [_verdict(int(own.argmax()), sound), Table(head, rows, caption)]
    return Section(title, parts + _unsupported(results, others))


def _name(words: str, prior: Any) -> Cell:
    return Cell(words, note=priors.count_prior_text(prior))


def _cells(pmf: np.ndarray, shown: np.ndarray) -> list[Cell]:
    low, high = interval(pmf)
    return [
        Cell(str(pmf.argmax())),
        Cell(f"{low} to {high}" if low < high else str(low)),
        *(Cell(percent(share), tint=-share) for share in pmf[shown]),
    ]


def _verdict(mode: int, sound: dict[str, np.ndarray]) -> str:
    if not sound:
        return "These draws cannot tell."
    modes = sorted({mode, *(int(pmf.argmax()) for pmf in sound.values())})
    tried = f"the {counted(len(sound), 'other prior')} that these draws can judge"
    if len(modes) == 1:
        return f"The likeliest number stays at {mode} under {tried}."
    return (
        f"Yes. Under {tried}, the likeliest number runs from {modes[0]} to {modes[-1]}, so the "
        "data alone do not settle it."
    )


def _unsupported(results: dict[str, Reweighted], others: dict[str, Any]) -> list[Part]:
    by_fault: dict[str, list[str]] = {}
    for words, result in results.items():
        if result.fault:
            name = f"“{words}” ({priors.count_prior_text(others[words])})"
            by_fault.setdefault(result.fault, []).append(name)
    if [len(names) for names in by_fault.values()] == [len(results)]:
        return [Alert(f"The draws cannot support any other prior: {next(iter(by_fault))}.")]
    return [
        f"The draws cannot support {listing(names)}: {fault}. Only a new fit would tell."
        for fault, names in by_fault.items()
    ]
