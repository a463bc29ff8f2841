"""What named annotators would make of new texts. This is for the team, on the command line."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from app.errors import InputError
from app.evidence.jury.arrays import Floats, logistic
from app.evidence.jury.bands import band
from app.evidence.jury.familiarity import Familiarity
from app.evidence.jury.findings import findings_on
from app.evidence.jury.held_out import HeldOut
from app.evidence.jury.jurors import Coefficients
from app.evidence.jury.labelled import Labelled, read_labelled
from app.evidence.jury.stored import TextReader
from app.evidence.jury.training import prepare, why_no_model
from app.evidence.pooling import read_attribute
from app.evidence.pretrained import load_encoder
from app.evidence.report import Finding
from app.evidence.run import Run
from app.tables.spelling import counted, label_key
from app.tables.table import Table

COLUMNS = "prediction", "prediction_low", "prediction_high"


@dataclass(frozen=True)
class Predictions:
    # `COLUMNS`, on the scale of the labels. Null for a row with no text, or one unlike the table's.
    values: pl.DataFrame
    findings: list[Finding]
    notes: list[str]


def predict(run: Run, wanted: Table) -> Predictions:
    if taken := next(filter(wanted.find, COLUMNS), None):
        raise InputError(f"{wanted.name} has a column “{taken}” already. Rename or remove it.")
    people, texts = (
        wanted.text(run.options["annotator"]),
        wanted.text(run.options["text"] or "text"),
    )
    labelled = read_labelled(run)
    if reason := why_no_model(labelled):
        raise InputError(f"No juror model can be fitted, because {reason}.")
    training = prepare(run, labelled)
    held_out, fit = HeldOut.of(training), training.fit()

    distinct = texts.fill_null("").unique().sort().to_list()
    encoder = run.options["encoder"]
    vectors = load_encoder(encoder).encode(distinct) if encoder else None
    scores = TextReader(training.rarity, fit.weights, fit.offsets).scores(distinct, vectors)
    familiarity = Familiarity(training.items["text"].unique().sort().to_list(), training.rarity)
    rows = texts.fill_null("").rank("dense").to_numpy() - 1
    scores, is_unlike = scores[rows], familiarity.is_unlike(distinct)[rows]

    ids = people.fill_null("")
    strangers = ids.filter(~ids.is_in(labelled.annotators["id"].implode())).unique().sort()
    everyone = pl.concat([labelled.annotators["id"], strangers.rename("id")])
    coefficients = np.concatenate(
        [
            fit.coefficients.annotators,
            _by_groups(run, wanted, labelled, fit.coefficients, strangers),
        ]
    )[ids.replace_strict(everyone, range(len(everyone))).to_numpy()]
    shares = logistic(np.einsum("ls,ls->l", scores, coefficients))
    variances = shares * (1 - shares) * held_out.variances(np.empty((0, 0), dtype=bool)).sum()
    votes = labelled.scale.vote(np.column_stack([shares, *band(shares, variances, labelled.steps)]))
    votes[is_unlike | texts.is_null().to_numpy()] = np.nan
    values = pl.DataFrame(votes, COLUMNS, orient="row").fill_nan(None)

    notes = [*labelled.notes, *wanted.notes]
    if unknown := int(ids.is_in(strangers.implode()).sum()):
        notes.append(
            f"{wanted.name}: on {counted(unknown, 'row')} the annotator gave none of the labels, "
            "and is predicted from their groups where those are given."
        )
    if blank := texts.null_count():
        notes.append(
            f"{wanted.name}: no prediction is made for {counted(blank, 'row')} with no text."
        )
    if unlike := int(is_unlike.sum()):
        notes.append(
            f"{wanted.name}: no prediction is made for {counted(unlike, 'row')} whose text is "
            "unlike those that the model learnt from."
        )
    findings = findings_on(labelled, held_out.score(training, labelled))
    return Predictions(values.select(pl.all().round_sig_figs(6)), findings, notes)


def _by_groups(
    run: Run, wanted: Table, labelled: Labelled, fitted: Coefficients, strangers: pl.Series
) -> Floats:
    """Coefficients for people who gave no labels. An unknown group counts as the average one."""
    tables = [run.table("annotators")] if "annotators" in run.sources else []
    coefficients: Floats = np.tile(fitted.groups[0], (len(strangers), 1))
    start = 1
    for attribute, shown in labelled.roster.attributes.items():
        groups = labelled.roster.groups(attribute)
        effects, start = fitted.groups[start : start + len(groups)], start + len(groups)
        by_name = {group.name: effect for group, effect in zip(groups, effects, strict=True)}
        by_value = {label_key(value): by_name[name] for value, name in shown.items()}
        added = np.tile(np.dot([group.share for group in groups], effects), (len(strangers), 1))
        for table in (each for each in (*tables, wanted) if each.find(attribute)):
            members = read_attribute(table, run.options["annotator"], attribute, strangers).members
            for position, value in enumerate(members["group"]):
                added[position] = by_value.get(label_key(value), added[position])
        coefficients += added
    return coefficients
