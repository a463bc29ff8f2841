"""The demo's people, all fictional, and their round."""

import unicodedata
from dataclasses import dataclass

from app.demo.funder import Funder, add_person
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
    Account("chair", "Chair", "Chidi Nwosu", "Has a full board: gos to recommend, and splits."),
    Account("officer", "Officer", "Olga Varga", "Runs the round, and decides.", (Office.OFFICER,)),
    Account(
        "finance",
        "Finance",
        "Fen Liu",
        "Has payments released, cleared and held.",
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
    "Halima Rahman": ("Economics", "labour, credit, regulation, farming"),
    "Torben Skov": ("Ecology", "conservation, coasts, energy, pollution"),
}


@dataclass(frozen=True)
class Cast:
    funder: Funder
    # Those whom a visitor can be, by login.
    accounts: dict[str, User]
    password_hash: str

    def named(self, family_name: str) -> User:
        everyone = (*self.accounts.values(), *self.funder.reviewers, *self.funder.panelists)
        return next(each for each in everyone if each.name.endswith(f" {family_name}"))

    def applicant(self, name: str) -> User:
        pi = self.accounts["pi"]
        return pi if name == pi.name else _add_extra(name, self.password_hash)


def assemble(password_hash: str, settings: editing.RoundSettings) -> Cast:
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
    round_ = editing.create_round(officer, settings)
    funder = Funder(round_, officer, people["chair"], [people["reviewer"]], [people["panelist"]])
    funder.seat(funder.chair, Seat.CHAIR, "Law")
    funder.seat(_add_extra("Beatriz Salgado", password_hash), Seat.CHAIR, "Anthropology")
    _describe(people["reviewer"], "economics, small loans, eviction, tenants")
    _describe(people["panelist"], "moral disagreement, speech, privacy")
    funder.seat(people["panelist"], Seat.PANELIST, "Philosophy")
    for name, expertise in _MORE_REVIEWERS.items():
        funder.reviewers.append(_describe(_add_extra(name, password_hash), expertise))
    for reviewer in funder.reviewers:
        funder.seat(reviewer, Seat.MERIT_REVIEWER)
    for name, (discipline, expertise) in _MORE_PANELISTS.items():
        panelist = _describe(_add_extra(name, password_hash), expertise)
        funder.panelists.append(funder.seat(panelist, Seat.PANELIST, discipline))
    return Cast(funder, people, password_hash)


def _add_extra(name: str, password_hash: str) -> User:
    login = unicodedata.normalize("NFKD", name.split()[-1]).encode("ascii", "ignore").decode()
    return add_person(login.lower(), name, password_hash=password_hash)


def _describe(user: User, expertise: str) -> User:
    people.update_profile(user, name=user.name, department="", expertise=expertise)
    return user
