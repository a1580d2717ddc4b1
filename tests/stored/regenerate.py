"""Writes the files beside it, which later versions of dimmix must still open.

Run it only to add a model, or before a version of the format is first released:

    PYTHONPATH=tests python tests/stored/regenerate.py
"""

import json
from pathlib import Path

from model_cases import MODELS, fit, scores

from dimmix.storage.container import VERSION

TINY = {"n_draws": 6}

if __name__ == "__main__":
    folder = Path(__file__).parent / f"version-{VERSION}"
    folder.mkdir(exist_ok=True)
    expected = {}
    for name in MODELS:
        model = fit(name, **TINY)
        model.save(folder / f"{name}.dimmix")
        expected[name] = {
            "log_joint": model.posterior_.trace["log_joint"].tolist(),
            "weights": model.weights_.tolist(),
            "score": scores(model).sum(),
        }
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
    (folder / "checkpoint.dimmix").unlink(missing_ok=True)
    fit("MFM", **TINY, checkpoint=folder / "checkpoint.dimmix")
