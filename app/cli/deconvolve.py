"""`esr deconvolve`."""

from app.cli.analysis import command_for
from app.evidence.metrics import METRIC_REPORT

deconvolve = command_for(METRIC_REPORT, "deconvolve")
