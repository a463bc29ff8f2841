"""Writing a proposal: its details and its statement."""

from collections.abc import Callable
from functools import partial
from typing import Any

from flask import render_template, url_for
from flask.typing import ResponseReturnValue
from wtforms import Field, Form, RadioField, SelectField
from wtforms.fields import SelectChoice
from wtforms.validators import Optional

from app.models.content import Answer, Details, Reach, Risk, Section, Statement
from app.models.proposals import Purpose
from app.services.database import locking
from app.web.core.fields import LineField, MoneyField, TextField, needed
from app.web.core.forms import BOTH, EditForm, PageForm, Row, Rows, submit, with_fields
from app.web.core.forms.rows import MAX_ROWS
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal
from app.web.core.signed import SignedField
from app.web.core.uploads import Attachment, proposal_file
from app.web.proposals.routes import blueprint, overview_url
from app.workflow.core.access import Right, authorize
from app.workflow.proposals import drafts
from app.workflow.proposals.commitments import seems_vague, vague_risks
from app.workflow.proposals.quotas import account_lock
from app.workflow.proposals.themes import THEMES
from app.workflow.review import checklists

_THEMES = [SelectChoice("", "Choose a theme")] + [
    SelectChoice(theme.key, theme.title) for theme in THEMES.values()
]
_REACHES = [
    SelectChoice(Reach.GROUP, "A group"),
    SelectChoice(Reach.SOCIETY, "Society"),
    SelectChoice(Reach.GLOBAL, "The world"),
]
_CONTROLS: dict[str, Callable[..., Field]] = {
    "line": LineField,
    "text": TextField,
    "money": MoneyField,
    "pdf": partial(proposal_file, purpose=Purpose.DOCUMENT, accept=".pdf"),
    "theme": partial(SelectField, choices=_THEMES, default=""),
    "reach": partial(RadioField, validators=[Optional()], choices=_REACHES),
}


def _controls_of(section: type[Section]) -> dict[str, Field]:
    return {
        name: _CONTROLS[field.control](field.question or field.label, description=field.help)
        for name, field in section.FIELDS.items()
    }


def _typed(section: type[Section], form: Form) -> dict[str, Any]:
    return {name: form[name].data for name in section.FIELDS}


class StartForm(PageForm):
    title = LineField(
        Details.FIELDS["title"].label, [needed()], description="You can change it later."
    )


class AnswerForm(Row):
    # The question's wording, as the page showed it.
    asked = SignedField(validators=[needed()])
    text = TextField()


class DetailsForm(EditForm):
    answers = Rows(AnswerForm, limit=10 * MAX_ROWS)

    def typed_answers(self) -> list[Answer]:
        rows = (row for row in self.answers.data if row["asked"])
        return [Answer(key=row["key"], question=row["asked"], text=row["text"]) for row in rows]


class StatementForm(EditForm):
    risks = Rows(with_fields(Row, _controls_of(Risk)))

    def statement(self) -> Statement:
        risks = (Risk(**{**row, "reach": row["reach"] or None}) for row in self.risks.data)
        written = [risk for risk in risks if risk != Risk(key=risk.key)]
        return Statement(risks=written, **_typed(Statement, self))


_DETAILS_FORM = with_fields(DetailsForm, _controls_of(Details))
_STATEMENT_FORM = with_fields(StatementForm, _controls_of(Statement))


@blueprint.route("/rounds/<int:round_id>/apply", methods=BOTH)
def start(round_id: int) -> ResponseReturnValue:
    round_ = drafts.round_taking_proposals(round_id)
    form = StartForm()

    def action() -> str:
        proposal = drafts.start_proposal(actor(), round_id, form.title.data)
        return url_for(".edit_details", number=proposal.id)

    with locking(account_lock(actor().id)):
        response = submit(form, action)
    return response or render_template("proposals/start.html", form=form, round=round_)


@blueprint.route("/proposals/<int:number>/details", methods=BOTH)
def edit_details(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.EDIT, drafts.WITH_DRAFT)
    proposal = access.proposal

    def load() -> dict[str, Any]:
        saved, asked = proposal.draft.writing.details, drafts.questions_for(proposal)
        answers = [{"key": each.key, "asked": each.question, "text": each.text} for each in asked]
        return {**dict(saved), "document": Attachment.of(saved.document), "answers": answers}

    form = _DETAILS_FORM.editing(load)
    form.count_in(proposal.round.currency)

    def save() -> None:
        typed = _typed(Details, form) | {
            "document": form.document.data and form.document.data.reference
        }
        details = Details(**typed, answers=drafts.answers_to_keep(proposal, form.typed_answers()))
        drafts.save_draft(actor(), number, "details", details)

    def action() -> str:
        if proposal.draft.writing.statement == Statement():
            return url_for(".edit_statement", number=number)
        return overview_url(number)

    return submit(form, action, autosave=save, done="The proposal is saved.") or render_proposal(
        access, "proposals/details.html", form=form, fields=Details.FIELDS
    )


@blueprint.route("/proposals/<int:number>/statement", methods=BOTH)
def edit_statement(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.EDIT, drafts.WITH_DRAFT)
    draft = access.proposal.draft
    form = _STATEMENT_FORM.editing(lambda: draft.writing.statement.model_dump())
    if not form.is_submitted() and draft.writing.statement == Statement():
        form.risks.add()

    def save() -> None:
        statement = form.statement()
        form.is_outdated |= vague_risks(statement) != vague_risks(draft.writing.statement)
        drafts.save_draft(actor(), number, "statement", statement)

    def action() -> str:
        is_next = checklists.can_send(access) and access.proposal.cycle is None
        return url_for(".send", number=number) if is_next else overview_url(number)

    return submit(form, action, autosave=save, done="The statement is saved.") or render_proposal(
        access,
        "proposals/statement.html",
        form=form,
        fields=Statement.FIELDS,
        risk_fields=Risk.FIELDS,
        seems_vague=seems_vague,
    )
