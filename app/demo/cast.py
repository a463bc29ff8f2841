"""The demo's people, all fictional, and their round."""

from dataclasses import dataclass
from decimal import Decimal

from app.demo.funder import Funder, add_person, round_settings
from app.models.accounts import Office, User
from app.models.rounds import Seat
from app.workflow.accounts import people
from app.workflow.accounts.institution import update_institution
from app.workflow.rounds import editing


@dataclass(frozen=True)
class Account:
    login: str
    role: str
    name: str
    outlook: str
    offices: tuple[Office, ...] = ()


ACCOUNTS = (
    Account("pi", "PI", "Ines Duarte", "Has a draft, feedback to answer, and a letter."),
    Account("reviewer", "Merit reviewer", "Rhea Mistry", "Has a proposal to score."),
    Account("panelist", "Panelist", "Phaedra Quill", "A philosopher, with evidence to read."),
    Account("chair", "Chair", "Chidi Nwosu", "Assigns readers, and recommends."),
    Account("officer", "Officer", "Olga Varga", "Runs the round, and decides.", (Office.OFFICER,)),
    Account(
        "finance",
        "Finance",
        "Fen Liu",
        "Has one payment cleared, and one held.",
        (Office.FINANCE,),
    ),
    Account("auditor", "Auditor", "Aud Berge", "Reads everything submitted.", (Office.AUDITOR,)),
    Account("admin", "Admin", "Ade Cole", "Manages accounts, and no more.", (Office.ADMIN,)),
)

_MORE_REVIEWERS = {
    "Rolf Eggers": "transport planning, bus routes, flood defences, surveys",
    "Rina Sato": "machine learning, language, forum comments, sign language video",
    "Tomás Iriarte": "health services, emergency triage, patients, school meals",
}
_MORE_PANELISTS = {
    "Pavel Zelenka": ("Computer science", "classifiers, evaluation, speech and language data"),
    "Marguerite Osei": ("Sociology", "housing, tenants, work, inequality"),
    "Yusuf Demir": ("Medicine", "patients, clinical trials, consent"),
}


def assemble(password_hash: str, budget: Decimal) -> tuple[Funder, dict[str, User]]:
    people = {
        each.login: add_person(each.login, each.name, *each.offices, password_hash=password_hash)
        for each in ACCOUNTS
    }
    officer = people["officer"]
    update_institution(
        officer,
        name="The Harrowgate Fund (fictional)",
        signatory="Dr Maren Oduya",
        signatory_title="Director of Research",
        contact_email="esr@example.org",
    )
    round_ = editing.create_round(officer, round_settings("Technology and society", budget=budget))
    funder = Funder(round_, officer, people["chair"], [people["reviewer"]], [people["panelist"]])
    funder.seat(funder.chair, Seat.CHAIR, "Law")
    _describe(people["reviewer"], "economics, small loans, eviction, tenants")
    _describe(people["panelist"], "moral disagreement, speech, privacy")
    funder.seat(people["panelist"], Seat.PANELIST, "Philosophy")
    for name, expertise in _MORE_REVIEWERS.items():
        funder.reviewers.append(_describe(add_extra(name, password_hash), expertise))
    for reviewer in funder.reviewers:
        funder.seat(reviewer, Seat.MERIT_REVIEWER)
    for name, (discipline, expertise) in _MORE_PANELISTS.items():
        panelist = _describe(add_extra(name, password_hash), expertise)
        funder.panelists.append(funder.seat(panelist, Seat.PANELIST, discipline))
    return funder, people


def add_extra(name: str, password_hash: str) -> User:
    return add_person(name.split()[-1].lower(), name, password_hash=password_hash)


def _describe(user: User, expertise: str) -> User:
    people.update_profile(user, name=user.name, department="", expertise=expertise)
    return user
