"""Saved models and checkpoints, in the one format that docs/file-format.md describes."""

from dimmix.storage.models import load

__all__ = ["load"]
