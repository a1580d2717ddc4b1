"""The page as a whole: the answer, what was found, and why to believe it."""

import os
from collections.abc import Mapping
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

import dimmix
from dimmix.plots._models import Subject, subject_of
from dimmix.report import clusters, counts, features, topics, trust
from dimmix.report.parts import drawing
from dimmix.storage import container
from dimmix.text import counted

_FINDINGS = {Subject.CLUSTER: clusters, Subject.TOPIC: topics, Subject.FEATURE: features}


def write_report(
    model: Any,
    path: str | os.PathLike[str],
    X: Any = None,
    *,
    source: str | None = None,
    left_out: Mapping[str, str] | None = None,
) -> None:
    """``source`` names the data, and ``left_out`` says why the model never saw some columns."""
    subject, file = subject_of(model), model._output_path(path)
    findings = _FINDINGS[subject]
    with drawing():
        sections = [
            counts.answer(model),
            *findings.sections(model, X),
            trust.diagnostics(model),
            counts.sensitivity(model),
            trust.method(model, findings.notes(model), left_out or {}),
        ]
    templates = Environment(
        loader=PackageLoader("dimmix.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("page.html").render(
        headline=f"{counted(len(model.weights_), subject)} in {findings.extent(model)}",
        source=source,
        sections=sections,
        version=dimmix.__version__,
    )
    with container.replacing(file) as out:
        out.write(page.encode("utf-8", "replace"))
