"""Reading Model Card Toolkit JSON, and the CycloneDX model card, which is modelled on it."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from app.errors import InputError
from app.evidence.cards import MODEL_CARD
from app.evidence.cards.card import Result
from app.evidence.cards.forms import RESULTS
from app.evidence.cards.importing import Reading
from app.evidence.cards.reading.documents import as_list, as_mapping, as_text
from app.evidence.cards.reading.structured import add, add_fields, add_rest, in_words, take

_TOOLKIT_SECTIONS = {"model_details", "model_parameters", "quantitative_analysis", "considerations"}
_TOOLKIT = {
    "model_details.overview": "overview",
    "model_details.documentation": "overview",
    "model_details.owners": "developers",
    "model_details.version.date": "date",
    "model_details.version": "version",
    "model_details.license": "licence",
    "model_details.licenses": "licence",
    "model_details.references": "resources",
    "model_details.citation": "citation",
    "model_details.citations": "citation",
    "model_parameters.model_architecture": "model_type",
    "model_parameters.input_format": "overview",
    "model_parameters.output_format": "overview",
    "model_parameters.data.train": "training_data",
    "model_parameters.data.eval": "evaluation_datasets",
    "considerations.users": "users",
    "considerations.use_cases": "uses",
    "considerations.limitations": "caveats",
    "considerations.tradeoffs": "caveats",
}
_CYCLONEDX = {
    "description": "overview",
    "publisher": "developers",
    "author": "developers",
    "authors": "developers",
    "supplier": "developers",
    "manufacturer": "developers",
    "version": "version",
    "licenses": "licence",
    "externalReferences": "resources",
    "modelCard.modelParameters.task": "overview",
    "modelCard.modelParameters.inputs": "overview",
    "modelCard.modelParameters.outputs": "overview",
    "modelCard.modelParameters.architectureFamily": "model_type",
    "modelCard.modelParameters.modelArchitecture": "model_type",
    "modelCard.modelParameters.approach": "training_method",
    "modelCard.considerations.environmentalConsiderations": "training_method",
    "modelCard.considerations.users": "users",
    "modelCard.considerations.useCases": "uses",
    "modelCard.considerations.technicalLimitations": "caveats",
    "modelCard.considerations.performanceTradeoffs": "caveats",
}
_FOR_TESTING = re.compile(r"\b(?:eval|test|valid|dev\b|held|benchmark)", re.I)


def is_toolkit(document: dict[str, Any]) -> bool:
    return not _TOOLKIT_SECTIONS.isdisjoint(document)


def read_toolkit(document: dict[str, Any]) -> Reading:
    reading = _named("Model Card Toolkit", take(document, "model_details.name"))
    owners = as_list(as_mapping(document.get("model_details")).get("owners"))
    add(reading, "Contact", [take(owner, "contact") for owner in owners], "contact")
    add_fields(reading, document, _TOOLKIT)
    _add_datasets(reading, take(document, "model_parameters.data"))
    _add_metrics(reading, take(document, "quantitative_analysis.performance_metrics"))
    risks = take(document, "considerations.ethical_considerations")
    _add_risks(reading, risks, "mitigation_strategy")
    add_rest(reading, document)
    return reading


def is_cyclonedx(document: dict[str, Any]) -> bool:
    return document.get("bomFormat") == "CycloneDX"


def read_cyclonedx(document: dict[str, Any]) -> Reading:
    models = [each for each in _components(document) if isinstance(each.get("modelCard"), dict)]
    if not models:
        raise InputError("It is a CycloneDX file, but none of its components has a model card.")
    model = models[0]
    reading = _named("CycloneDX", take(model, "name"))
    if len(models) > 1:
        reading.notes.append(
            f"The file describes {len(models)} models. The first was read, and the others are kept"
            " as text that fits no question."
        )
    add_fields(reading, model, _CYCLONEDX)
    card = model["modelCard"]
    _add_datasets(reading, _resolved(reading, take(card, "modelParameters.datasets"), document))
    _add_metrics(reading, take(card, "quantitativeAnalysis.performanceMetrics"))
    assessments = as_list(take(card, "considerations.fairnessAssessments"))
    groups = [take(each, "groupAtRisk") for each in assessments]
    add(reading, "Groups at risk", groups, "affected_groups")
    risks = as_list(take(card, "considerations.ethicalConsiderations"))
    _add_risks(reading, risks + assessments, "mitigationStrategy")
    add_rest(reading, document)
    return reading


def _named(format_name: str, name: Any) -> Reading:
    return Reading(MODEL_CARD.key, format_name, as_text(name), scaffolding=[as_text(name)])


def _components(parent: dict[str, Any]) -> Iterator[dict[str, Any]]:
    subject = as_mapping(parent.get("metadata")).get("component")
    for component in map(as_mapping, [*as_list(subject), *as_list(parent.get("components"))]):
        yield component
        yield from _components(component)


def _resolved(reading: Reading, datasets: Any, document: dict[str, Any]) -> list[Any]:
    """A data set may be a `ref` to a component, or to a part of one, which is then moved here."""
    targets = {
        as_text(each.get("bom-ref")): each
        for component in _components(document)
        if "modelCard" not in component
        for each in (component, *map(as_mapping, as_list(component.get("data"))))
    }
    serial = as_text(document.get("serialNumber")).removeprefix("urn:uuid:")
    own_link = f"urn:cdx:{serial}/{as_text(document.get('version', 1))}#"
    found = []
    for dataset in as_list(datasets):
        ref = as_text(as_mapping(dataset).get("ref"))
        key = unquote(ref.removeprefix(own_link)) if ref.startswith(own_link) else ref
        if ref and key in targets:
            target = targets[key]
            reading.scaffolding.append(as_text([dataset, take(target, "bom-ref")]))
            found.append(target.copy())
            target.clear()
        else:
            found.append(dataset)
    if any("ref" in as_mapping(each) for each in found):
        reading.notes.append(
            "The file refers to data sets that it does not describe, so only their references "
            "were read."
        )
    return found


def _add_datasets(reading: Reading, datasets: Any) -> None:
    """Neither format says what a data set was used for, so its name has to."""
    for_training, for_testing = [], []
    for dataset in as_list(datasets):
        name = as_text(as_mapping(dataset).get("name")).replace("_", " ")
        if _FOR_TESTING.search(name):
            for_testing.append(dataset)
        else:
            for_training.append(dataset)
    add(reading, "Training data", for_training, "training_data")
    add(reading, "Evaluation data", for_testing, "evaluation_datasets")


def _add_metrics(reading: Reading, metrics: Any) -> None:
    thresholds, intervals, rest = [], [], []
    for metric in as_list(metrics):
        kind, value, group = (as_text(take(metric, key)) for key in ("type", "value", "slice"))
        row = Result(metric=kind, value=value, group=group)
        name = f"{kind} ({group})" if group else kind
        if not row.is_figure:
            reading.scaffolding.append(as_text([kind, value, group, metric]))
            continue
        reading.results.append(row)
        if threshold := as_text(take(metric, "threshold")):
            thresholds.append(f"{name}: {threshold}")
        if bounds := take(metric, "confidence_interval") or take(metric, "confidenceInterval"):
            ends = (
                f"{in_words(end).lower()} {as_text(at)}" for end, at in as_mapping(bounds).items()
            )
            intervals.append(f"{name}: {', '.join(ends) or as_text(bounds)}")
        rest.append(metric)
    add(reading, "Metrics", list(dict.fromkeys(row.metric for row in reading.results)), "measures")
    add(reading, "Decision thresholds", thresholds, "thresholds")
    add(reading, "Confidence intervals", intervals, "uncertainty")
    add(reading, "More on the metrics", rest, RESULTS)


def _add_risks(reading: Reading, risks: Any, mitigation_key: str) -> None:
    mitigations = [take(risk, mitigation_key) for risk in as_list(risks)]
    add(reading, "Risks", risks, "risks")
    add(reading, "Mitigations", mitigations, "mitigations")
