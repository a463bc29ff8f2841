"""The forms of a round."""

from collections.abc import Callable
from functools import cache
from typing import Any, Self
from zoneinfo import ZoneInfo

from wtforms import (
    BooleanField,
    FieldList,
    FloatField,
    Form,
    FormField,
    IntegerField,
    SelectField,
)
from wtforms.fields import SelectChoice
from wtforms.validators import NumberRange, Optional, Regexp

from app.evidence.registry import ARTIFACTS
from app.models.rounds import SCORES, USUAL_SCORE_WORDS, Criterion, Policy, Question
from app.web.core.fields import CheckboxesField, LineField, MoneyField, TextField, needed
from app.web.core.forms import EditForm, Row, Rows
from app.web.core.times import LocalTimeField
from app.workflow.rounds.editing import RoundSettings, time_zones

NEW_ROUND = {
    "criteria": [
        {"name": "Significance", "description": "Would the result matter?"},
        {"name": "Approach", "description": "Is the plan sound, and can this team carry it out?"},
    ],
}


@cache
def _zones() -> list[SelectChoice]:
    places = sorted(name for name in time_zones() if "/" in name and name[:4] != "Etc/")
    return [SelectChoice(name, name.replace("_", " ")) for name in ("UTC", *places)]


class QuestionForm(Row):
    text = LineField("Question", [needed()])
    required = BooleanField("A proposal cannot be submitted without an answer", default=True)


class LetterTextsForm(Form):
    declined = TextField("Declined on merit")
    go = TextField("Go")
    go_with_conditions = TextField("Go with conditions")
    no_go = TextField("No-go")
    lapsed = TextField("Lapsed")


class CriterionForm(Row):
    name = LineField("Name", [needed()])
    description = LineField("What reviewers should ask themselves")
    weight = IntegerField("Weight", [NumberRange(1, 100)], default=1)
    score_words = FieldList(
        LineField(), default=USUAL_SCORE_WORDS, min_entries=len(SCORES), max_entries=len(SCORES)
    )


class RoundForm(EditForm):
    name = LineField("Name", [needed()])
    description = TextField("Description", readers="applicants")
    currency = LineField(
        "Currency",
        [Regexp(r"[A-Za-z]{3}\Z", message="Give its three-letter code, such as EUR.")],
        default="USD",
    )
    budget = MoneyField("Budget", [needed()])
    time_zone = SelectField("Time zone", default="UTC")
    opens_at = LocalTimeField("Opens", [needed()])
    proposals_due_at = LocalTimeField("Proposals are due", [needed()])
    merit_due_at = LocalTimeField("Merit reviews are due", [needed()])
    evidence_due_at = LocalTimeField("Evidence is due", [needed()])
    reviews_due_at = LocalTimeField("The panel's reviews are due", [needed()])
    merit_reviews_needed = IntegerField(
        "Merit reviews for each proposal", [NumberRange(0, 20)], default=2
    )
    questions = Rows(QuestionForm)
    criteria = Rows(CriterionForm)
    letter_texts = FormField(LetterTextsForm)
    required_artifacts = CheckboxesField(
        "Required evidence",
        choices=[SelectChoice(kind.key, kind.title) for kind in ARTIFACTS],
        default=[kind.key for kind in ARTIFACTS],
    )
    quorum_readers = IntegerField("Readers for a quorum", [NumberRange(2, 20)], default=2)
    quorum_disciplines = IntegerField("Disciplines among them", [NumberRange(2, 20)], default=2)
    minimum_roc_auc = FloatField("Least deconvolved AUC", [Optional(), NumberRange(0, 1)])
    minimum_accuracy = FloatField("Least deconvolved accuracy", [Optional(), NumberRange(0, 1)])
    minimum_f1 = FloatField("Least deconvolved F1", [Optional(), NumberRange(0, 1)])

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.time_zone.choices = _zones()

    @classmethod
    def of(cls, load: Callable[[], RoundSettings]) -> Self:
        def values() -> dict[str, Any]:
            settings = load()
            data = {**vars(settings), **settings.policy.model_dump()}
            for name in (name for name in data if name.endswith("_at")):
                data[name] = data[name].astimezone(ZoneInfo(settings.time_zone))
            return data | {
                f"minimum_{key}": least for key, least in data["minimum_figures"].items()
            }

        return cls.editing(values)

    def validate(self, extra_validators: Any = None) -> bool:
        self.count_in(self.currency.data.upper())
        return super().validate(extra_validators)

    def settings(self) -> RoundSettings:
        zone = ZoneInfo(self.time_zone.data)
        minimums = (field for field in self if field.name.startswith("minimum_") and field.data)
        return RoundSettings(
            name=self.name.data,
            description=self.description.data,
            time_zone=zone.key,
            currency=self.currency.data.upper(),
            budget=self.budget.data,
            merit_reviews_needed=self.merit_reviews_needed.data,
            policy=Policy(
                questions=[Question(**row) for row in self.questions.data],
                letter_texts={key: text for key, text in self.letter_texts.data.items() if text},
                criteria=[Criterion(**row) for row in self.criteria.data],
                required_artifacts=self.required_artifacts.data,
                quorum_readers=self.quorum_readers.data,
                quorum_disciplines=self.quorum_disciplines.data,
                minimum_figures={f.name.removeprefix("minimum_"): f.data for f in minimums},
            ),
            **{each.name: each.instant(zone) for each in self if isinstance(each, LocalTimeField)},
        )


class CopyForm(RoundForm):
    with_people = BooleanField("Bring over the merit reviewers and the panel", default=True)
