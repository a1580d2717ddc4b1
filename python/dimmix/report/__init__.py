"""A fitted model as one HTML page that needs nothing else."""

from dimmix.report.page import write_report

__all__ = ["write_report"]
