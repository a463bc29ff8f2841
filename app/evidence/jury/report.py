"""The jury composition's report, from a team's labels and the seats that it chose."""

from functools import partial

import numpy as np

from app.evidence.jury import wording
from app.evidence.jury.drawing import draw_juries
from app.evidence.jury.findings import findings_on
from app.evidence.jury.held_out import HeldOut
from app.evidence.jury.labelled import Labelled, read_labelled, sheets_of
from app.evidence.jury.results import JuryReport, SeatedSheet
from app.evidence.jury.sheets import Sheet, juries_in, jury_for
from app.evidence.jury.simulation import Simulation
from app.evidence.jury.stored import MODEL_FILE, Doubt, JurorModel, TextReader
from app.evidence.jury.training import Training, prepare, why_no_model
from app.evidence.pooling import SMALLEST_GROUP
from app.evidence.run import Run


def compute(run: Run) -> JuryReport:
    return study(run)[0]


def study(run: Run) -> tuple[JuryReport, Simulation | None]:
    """The report, and where it shows verdicts, what gives more of them."""
    run.progress(0.02, "Reading the labels")
    labelled = read_labelled(run)
    report = _composition(run, labelled)
    simulation, no_verdicts = None, None
    if reason := why_no_model(labelled):
        no_verdicts = f"No juror model was fitted, and no verdicts are shown, because {reason}."
    else:
        run.progress(0.08, "Reading the texts")
        training = prepare(run, labelled)
        run.progress(0.5, "Testing the juror model on held-out items")
        held_out = HeldOut.of(training)
        report.model = held_out.score(training, labelled)
        if not report.model.beats_mean:
            no_verdicts = wording.NOISE
        elif report.annotators < SMALLEST_GROUP:
            no_verdicts = (
                f"No verdicts are shown: among fewer than {SMALLEST_GROUP} annotators, a juror "
                "could be recognised."
            )
        else:
            run.progress(0.75, "Fitting the juror model")
            model = _fit(run, report, labelled, training, held_out)
            simulation = _simulate(run, report, model)
    report.findings = findings_on(labelled, report.model)
    report.headline = wording.headline(report, no_verdicts)
    report.reading = wording.reading(report, no_verdicts)
    report.notes = [*wording.thin_sheets(report), *report.notes]
    return report, simulation


def _composition(run: Run, labelled: Labelled) -> JuryReport:
    roster = labelled.roster
    sheets = [roster.checked(sheet) for sheet in sheets_of(run)]
    # Sheets that overlap too far are refused now, before the wait for a model.
    for positions in filter(None, juries_in(sheets).values()):
        jury = [sheets[position] for position in positions]
        draw_juries(jury, np.array([labelled.members_of(sheet) for sheet in jury]), run.seed)
    # Fewer annotators than make a group are not described at all.
    described = roster.attributes if labelled.annotators.height >= SMALLEST_GROUP else {}
    groups = {attribute: roster.groups(attribute) for attribute in described}
    # A reader may seat only what the report shows anyway: whole groups, under the attributes of
    # the team's sheets. Intersections of their own making could single someone out.
    named = {attribute for sheet in sheets for attribute in sheet.attributes} or set(groups)
    seated = {sheet.key for sheet in sheets if not sheet.condition}
    whole_groups = [
        Sheet(attributes={attribute: group.name}, seats=0)
        for attribute in groups
        for group in groups[attribute]
        if attribute in named
    ]

    def measured(sheet: Sheet) -> SeatedSheet:
        group = roster.group_of(sheet)
        return SeatedSheet(**dict(sheet), annotators=group.annotators, implicit_share=group.share)

    return JuryReport(
        headline="",
        reading=[],
        notes=labelled.notes,
        labels=labelled.labels.height,
        items=labelled.items.height,
        annotators=labelled.annotators.height,
        scale=labelled.scale,
        implicit_jury={name: {each.name: each.share for each in groups[name]} for name in groups},
        group_sizes={
            name: {each.name: each.annotators for each in groups[name]} for name in groups
        },
        sheets=[measured(sheet) for sheet in sheets],
        spare_sheets=[measured(sheet) for sheet in whole_groups if sheet.key not in seated],
        chosen_by=run.options["chosen_by"] or "",
        consulted=run.options["consulted"] or "",
    )


def _fit(
    run: Run, report: JuryReport, labelled: Labelled, training: Training, held_out: HeldOut
) -> JurorModel:
    fit, items = training.fit(), training.items
    sheets = [*report.sheets, *report.spare_sheets]
    members = np.array([labelled.members_of(sheet) for sheet in sheets], dtype=bool)
    members = members.reshape(len(sheets), labelled.annotators.height)
    label_shares = np.bincount(labelled.labels["annotator"].to_numpy()) / labelled.labels.height
    # The order of the ids would say who is who.
    order = np.argsort(fit.coefficients.annotators[:, 0], kind="stable")
    conditions = list(juries_in(report.sheets))
    texts = items["text"].to_list()
    shuffled = partial(fit.coefficients.shuffled, training.membership, seed=run.seed)
    in_sheets = members / members.sum(axis=1, keepdims=True)
    return JurorModel(
        coefficients=fit.coefficients.annotators[order].astype(np.float32),
        label_shares=label_shares[order],
        members=members[:, order],
        scores=fit.scores[items["row"].to_numpy()].astype(np.float32),
        juries=np.array(
            [jury_for(conditions, *each) for each in zip(texts, items["category"], strict=True)]
        ),
        items=items["id"].to_list(),
        texts=texts,
        reader=TextReader(training.rarity, fit.weights, fit.offsets),
        doubt=Doubt(
            gaps=shuffled(in_sheets - 1 / len(label_shares), shrunk=True),
            errors=shuffled(in_sheets - label_shares, shrunk=False),
            variances=held_out.variances(members)[[*range(len(sheets)), -1, -1]],
            steps=np.array(labelled.steps),
        ),
    )


def _simulate(run: Run, report: JuryReport, model: JurorModel) -> Simulation:
    run.progress(0.92, "Hearing the juries")
    simulation = Simulation(report, model, run.seed)
    report.shows_verdicts = True
    if simulation.jurors_differ:
        report.effect = effect = simulation.effect()
        assert effect.chance is not None
        fewest, most = effect.chance.changed
        report.changed_share = effect.changed / effect.items
        report.changed_share_by_chance = fewest / effect.items, most / effect.items
        report.verdicts = [simulation.verdict_on_item(each.number) for each in effect.flips[:1]]
    if run.outputs:
        model.save(run.outputs / MODEL_FILE)
    return simulation
