"""Writing a proposal: its details and its statement."""

from secrets import token_hex

from flask import render_template, url_for
from flask.typing import ResponseReturnValue
from wtforms import BooleanField, FieldList, Form, FormField, HiddenField, RadioField, SelectField
from wtforms.fields import SelectChoice
from wtforms.validators import Optional, Regexp

from app.models.content import Answer, Details, Reach, Risk, Statement
from app.models.proposals import Purpose
from app.web.common.fields import HiddenNumber, LineField, MoneyField, TextField, needed
from app.web.common.forms import BOTH, MAX_ROWS, PageForm, VersionedForm, rows_of, submit
from app.web.common.guard import actor
from app.web.common.rendering import render_proposal
from app.web.common.signed import SignedField
from app.web.common.uploads import UploadField
from app.web.proposals.routes import blueprint, overview_url
from app.workflow import checklists, drafts
from app.workflow.access import Right, authorize
from app.workflow.themes import THEMES
from app.workflow.uploads import get_upload


class StartForm(PageForm):
    title = LineField("Title", [needed()], description="You can change it later.")


class AnswerForm(Form):
    # The question's key, and its wording as the page showed it.
    asked = SignedField(validators=[needed()])
    text = TextField()


class DetailsForm(VersionedForm):
    title = LineField("Title")
    abstract = TextField("Abstract", description="What you will do and why, for any reader.")
    amount = MoneyField("Amount")
    document = UploadField(
        "The full proposal", Purpose.DOCUMENT, ".pdf", description="A PDF of up to 25 MB."
    )
    document_id = HiddenNumber(validators=[Optional()])
    detach = BooleanField("Remove this PDF")
    answers = FieldList(FormField(AnswerForm), max_entries=10 * MAX_ROWS)

    def typed_answers(self) -> list[Answer]:
        return [
            Answer(key=row["asked"][0], question=row["asked"][1], text=row["text"])
            for row in self.answers.data
        ]


class RiskForm(Form):
    key = HiddenField(default=lambda: token_hex(4), validators=[Regexp(r"\w{1,20}\Z")])
    theme = SelectField(
        "Theme",
        choices=[SelectChoice("", "Choose a theme")]
        + [SelectChoice(theme.key, theme.title) for theme in THEMES.values()],
        default="",
    )
    description = TextField("What could go wrong?")
    reach = RadioField(
        "How far would it reach?",
        [Optional()],
        choices=[
            SelectChoice(Reach.GROUP, "A group"),
            SelectChoice(Reach.SOCIETY, "Society"),
            SelectChoice(Reach.GLOBAL, "The world"),
        ],
    )
    affected = TextField("Who is affected?")
    principle = TextField(
        "Guiding principle", description="The rule that anyone in your field should follow here."
    )
    commitment = TextField(
        "Your commitment", description="What you will do in this project. The letter quotes it."
    )


class StatementForm(VersionedForm):
    risks = rows_of(RiskForm)
    why_no_risks = TextField("If you see no risk at all, say why")

    def statement(self) -> Statement:
        risks = (Risk(**{**row, "reach": row["reach"] or None}) for row in self.risks.data)
        written = [risk for risk in risks if risk != Risk(key=risk.key)]
        return Statement(risks=written, why_no_risks=self.why_no_risks.data)


@blueprint.route("/rounds/<int:round_id>/apply", methods=BOTH)
def start(round_id: int) -> ResponseReturnValue:
    round_ = drafts.round_taking_proposals(round_id)
    form = StartForm()

    def action() -> str:
        proposal = drafts.start_proposal(actor(), round_id, form.title.data)
        return url_for(".edit_details", number=proposal.id)

    return submit(form, action) or render_template("proposals/start.html", form=form, round=round_)


@blueprint.route("/proposals/<int:number>/details", methods=BOTH)
def edit_details(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.EDIT)
    draft = access.proposal.draft
    saved = draft.writing.details
    form = DetailsForm(
        data=saved.model_dump(exclude={"document", "answers"}),
        answers=[
            {"asked": (each.key, each.question), "text": each.text}
            for each in drafts.questions_for(access.proposal)
        ],
        document_id=saved.document and saved.document.upload_id,
        version=draft.version_of("details"),
    )
    if uploaded := form.document.store(number):
        form.document_id.replace(uploaded.id)
        form.detach.data = False
    document = get_upload(access, form.document_id.data) if form.document_id.data else None

    def save() -> int:
        details = Details(
            title=form.title.data,
            abstract=form.abstract.data,
            amount=form.amount.data,
            document=document.reference if document and not form.detach.data else None,
            answers=drafts.answers_to_keep(access.proposal, form.typed_answers()),
        )
        return drafts.save_draft(actor(), number, "details", details, form.version.data)

    def action() -> str:
        save()
        if draft.writing.statement == Statement():
            return url_for(".edit_statement", number=number)
        return overview_url(number)

    return submit(form, action, autosave=save, done="The proposal is saved.") or render_proposal(
        access, "proposals/details.html", form=form, document=document
    )


@blueprint.route("/proposals/<int:number>/statement", methods=BOTH)
def edit_statement(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.EDIT)
    draft = access.proposal.draft
    saved = draft.writing.statement
    form = StatementForm(data=saved.model_dump(), version=draft.version_of("statement"))
    if saved == Statement() and not form.is_submitted():
        form.risks.append_entry()

    def save() -> int:
        return drafts.save_draft(actor(), number, "statement", form.statement(), form.version.data)

    def action() -> str:
        save()
        is_next = checklists.can_send(access) and access.proposal.cycle is None
        return url_for(".send", number=number) if is_next else overview_url(number)

    return submit(form, action, autosave=save, done="The statement is saved.") or render_proposal(
        access, "proposals/statement.html", form=form
    )
