"""Reading a report that a team computed at its own site."""

from pydantic import ValidationError

from app.errors import InputError
from app.evidence.metrics.findings import findings_in
from app.evidence.metrics.result import FEWEST_REPEATS, MetricReport, Noise
from app.evidence.metrics.wording import worded
from app.evidence.report import Finding
from app.text import decode

MAX_CLAIM_BYTES = 1_000_000
_MOST_NOTES = 60
_LONGEST_NOTE = 600
_ROUNDING = 1e-6
_THEIRS = "From the team's file: "
_NEED_THE_DATA = ("matches_votes", "identical_annotators", "doubtful_repeats", "few_repeaters")


def read_claim(printed: bytes) -> MetricReport:
    """The team's figures, under a headline and a reading that are ours."""
    if len(printed) > MAX_CLAIM_BYTES:
        raise _refusal(f"it is larger than {MAX_CLAIM_BYTES // 1_000_000} MB, which is the limit")
    text, notes = decode("The team's file", printed) or ("", [])
    try:
        report = MetricReport.model_validate_json(text, strict=True)
    except ValidationError as error:
        raise _refusal(_first_problem(error)) from None
    if problem := _contradiction(report):
        raise _refusal(problem)
    report.notes = [f"{_THEIRS}{note}" for note in report.notes] + notes
    report.findings = _findings(report)
    return worded(report)


def _findings(report: MetricReport) -> list[Finding]:
    """Those that the figures show cannot be edited out. The others needed the data."""
    return [
        Finding(code=finding.code, text=f"{_THEIRS}{finding.text}")
        for finding in report.findings
        if finding.code in _NEED_THE_DATA
    ] + findings_in(report)


def _first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    place = ".".join(str(part)[:40] for part in problem["loc"])
    if not place:
        return "it is not one JSON object"
    if problem["type"] == "missing":
        return f"“{place}” is missing"
    if problem["type"] == "extra_forbidden":
        return f"“{place}” is no part of a report"
    return f"“{place}” is wrong ({problem['msg']})"


def _contradiction(report: MetricReport) -> str | None:
    """What no run of the command could have printed."""
    notes = [*report.notes, *(finding.text for finding in report.findings)]
    if len(notes) > _MOST_NOTES or any(len(note) > _LONGEST_NOTE for note in notes):
        return "its notes are longer than any that the command writes"
    if "\\u0000" in report.model_dump_json():
        return "it holds a null character"
    if sum(items for _, items in report.contest) != report.items:
        return "the items under “contest” do not add up to “items”"
    if (report.predictions is None) != (report.deconvolved.accuracy is None):
        return "“predictions” does not agree with the figures"
    for metric, ceiling in report.ceiling:
        value = getattr(report.deconvolved, metric)
        if value is not None and (ceiling is None or value > ceiling + _ROUNDING):
            return f"“deconvolved.{metric}” is above its ceiling"
    if report.deconvolved.roc_auc is None and report.intervals.deconvolved.get("roc_auc"):
        return "an undefined figure has an interval"
    if report.noise == Noise.MEASURED and report.repeats < FEWEST_REPEATS:
        return f"a flip rate cannot be measured from fewer than {FEWEST_REPEATS} repeats"
    if report.noise == Noise.NOT_REMOVED and any(
        abs((value or 0) - (getattr(report.disaggregated, metric) or 0)) > _ROUNDING
        for metric, value in report.deconvolved
    ):
        return "no noise was removed, yet “deconvolved” differs from “disaggregated”"
    return None


def _refusal(problem: str) -> InputError:
    return InputError(
        f"This file cannot be used: {problem}. Upload exactly what “esr deconvolve --json” prints.",
        field="file",
    )
