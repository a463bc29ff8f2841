"""How much of a card is done. It is judged by what the answers say, not by their presence."""

from dataclasses import dataclass

from app.evidence.cards.card import Card
from app.evidence.cards.forms import RESULTS, Question, Section
from app.evidence.cards.placeholders import says_nothing


@dataclass(frozen=True)
class SectionProgress:
    section: Section
    asked: list[Question]
    unanswered: list[Question]

    @property
    def answered(self) -> int:
        return len(self.asked) - len(self.unanswered)


@dataclass(frozen=True)
class Progress:
    sections: list[SectionProgress]
    not_applicable: int

    @property
    def asked(self) -> int:
        return sum(len(each.asked) for each in self.sections)

    @property
    def unanswered(self) -> list[Question]:
        return [question for each in self.sections for question in each.unanswered]

    @property
    def answered(self) -> int:
        return self.asked - len(self.unanswered)

    @property
    def is_complete(self) -> bool:
        return not self.unanswered

    @property
    def summary(self) -> str:
        count = f"All {self.asked}" if self.is_complete else f"{self.answered} of {self.asked}"
        aside = f", {self.not_applicable} of them as not applicable" if self.not_applicable else ""
        return f"{count} questions answered{aside}."


def progress_of(card: Card) -> Progress:
    sections, not_applicable = [], 0
    for section in card.form.sections:
        asked = [question for question in section.questions if applies(card, question)]
        unanswered = [question for question in asked if not is_answered(card, question)]
        sections.append(SectionProgress(section, asked, unanswered))
        not_applicable += sum(
            card.answer(each.key).not_applicable for each in asked if each not in unanswered
        )
    return Progress(sections, not_applicable)


def applies(card: Card, question: Question) -> bool:
    return not question.about_people or bool(card.is_about_people)


def is_answered(card: Card, question: Question) -> bool:
    answer = card.answer(question.key)
    if question.yes_or_no:
        return answer.yes is not None
    if question.key == RESULTS and any(row.is_figure for row in card.rows):
        return True
    return not (says_nothing(answer.text) or card.lacks_choice(question.key))
