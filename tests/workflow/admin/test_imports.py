import re
from decimal import Decimal
from io import BytesIO

import pytest
from sqlalchemy import func, inspect, select

from app.errors import InputError, Refusal
from app.models.accounts import Office
from app.models.content import Details, Statement
from app.models.core import Event
from app.models.inbox import Notice
from app.models.proposals import DraftState, Proposal, Revision
from app.services.database import db
from app.tables.writing import write_xlsx
from app.workflow.accounts import invitations
from app.workflow.accounts.people import find_user
from app.workflow.admin import imports
from app.workflow.core.tags import Tag
from app.workflow.inbox.notices import entries_of
from app.workflow.reporting.verification import verify_everything
from app.workflow.rounds import newcomers
from app.workflow.rounds.newcomers import Newcomers
from app.workflow.staffing import conflicts
from tests.support.client import hidden_fields, text_of
from tests.support.officers import import_table, preview, rows_in

PEOPLE = """Email,Name,Role,Discipline,Department
zoe@example.org,Zoë Müller,Panellist,History,Arts
zoe@example.org,Zoë Müller,Merit reviewer,,Arts
PANELIST@example.org,Someone Else,panelist,Philosophy,
ann@example.org,Ann Applicant,,,
"""
PROPOSALS = """ID,Title,Amount,PI email,PI name,Abstract
007,Café queues,"48,500",pi@example.org,,Who waits?
7,Night buses,1200.50,new@example.org,Noor Aziz,Who rides?
"""


def effects(plan):
    return [line.effect for line in plan.lines]


def imported(external_id):
    return db.session.scalars(select(Proposal).filter_by(external_id=external_id)).one()


def test_people_are_previewed_imported_once_and_corrected(desk):
    assert effects(preview(desk, "people", PEOPLE)) == ["new", "new", "unchanged", "new"]
    assert find_user("zoe@example.org") is None
    import_table(desk, "people", PEOPLE)
    assert set(effects(import_table(desk, "people", PEOPLE))) == {"unchanged"}
    import_table(desk, "people", PEOPLE.replace("Müller", "Miller").replace("History", "Art"))
    zoe = find_user("zoe@example.org")
    seats = [(each.seat, each.discipline) for each in desk.round.members if each.user is zoe]
    assert (zoe.name, seats) == ("Zoë Miller", [("panelist", "Art"), ("merit_reviewer", "")])
    assert desk.panelists[0].name == "Phaedra Quill"
    assert newcomers.not_yet_signed_in(desk.officer, desk.round).in_round == [zoe]


def test_a_corrected_address_makes_no_second_person(desk):
    import_table(desk, "people", PEOPLE)
    line = preview(desk, "people", PEOPLE.replace("zoe@", "zoe.m@")).lines[0]
    assert line.detail.startswith("Zoë Müller is in this round as zoe@example.org.")


def test_every_faulty_row_is_named_and_nothing_is_imported(desk):
    table = """email;first name;surname;role;discipline
fine@example.org;Fay;Fine;chair;Law
no address;Al;Bell;;
b@example.org;;;;
c@example.org;Cy;Dale;judge;
d@example.org;Di;Eve;panelist;
e@example.org;Ed;Fox;chair;Law
fine@example.org;Other;Person;;
"""
    plan = preview(desk, "people", table)
    assert plan.lines[0].subject == "Fay Fine (fine@example.org)"
    assert "together with Chidi Nwosu" in plan.lines[0].detail
    assert [line.row for line in plan.faulty] == [3, 4, 5, 6, 8]
    with pytest.raises(InputError, match=r"Nothing was imported\. Row 3"):
        import_table(desk, "people", table)
    assert find_user("fine@example.org") is None


def test_an_imported_proposal_collects_its_statement_while_preparing(desk):
    import_table(desk, "proposals", PROPOSALS)
    proposal = imported("007")
    assert (proposal.state, proposal.cycle.state, proposal.pi) == ("selected", "preparing", desk.pi)
    assert (proposal.amount, imported("7").amount) == (48_500, Decimal("1200.50"))
    desk.screen_out(proposal)
    with pytest.raises(Refusal, match="The statement needs a risk"):
        desk.send(proposal)
    desk.write(proposal, "statement", Statement(why_no_risks="It only counts queues."))
    assert desk.advance(proposal, "preparing", "awarded").state == "awarded"


def test_a_corrected_file_adds_no_proposal_and_alters_no_revision(desk):
    import_table(desk, "proposals", PROPOSALS)
    assert effects(import_table(desk, "proposals", PROPOSALS)) == ["unchanged", "unchanged"]
    proposal = imported("007")
    first, text = proposal.revision, proposal.revision.text
    drafted = Details(title="Café queues", abstract="Our private words.", amount=48_500)
    desk.write(proposal, "details", drafted)
    corrected = PROPOSALS.replace("48,500", "50,000").replace("new@", "noor@")
    assert effects(import_table(desk, "proposals", corrected)) == ["changed", "changed"]
    assert db.session.scalar(select(func.count(Proposal.id))) == 2
    assert db.session.get(Revision, first.id).text == text
    assert proposal.revision.content.details.abstract == "Who waits?"
    assert proposal.draft.writing.details == drafted.model_copy(update={"amount": 50_000})
    assert imported("7").pi.email == "noor@example.org"
    desk.write(proposal, "statement", Statement(why_no_risks="It only counts queues."))
    desk.advance(proposal, "preparing", "in_review")
    assert effects(preview(desk, "proposals", PROPOSALS))[0] == "left_alone"


def test_an_id_that_a_spreadsheet_rewrote_makes_no_duplicate(desk):
    import_table(desk, "proposals", PROPOSALS)
    (line,) = preview(desk, "proposals", PROPOSALS.replace("007", "8")).faulty
    assert line.detail == "ESR-0001, imported as “007” already has this title and PI."


def test_an_officer_imports_nothing_in_which_they_have_a_stake(desk):
    import_table(desk, "proposals", PROPOSALS)
    conflicts.declare_conflict(desk.officer, imported("007").id, "A friend.")
    table = PROPOSALS + "9,Mine,5,officer@example.org,,\n"
    assert effects(import_table(desk, "proposals", table)) == [
        "left_alone",
        "unchanged",
        "left_alone",
    ]


def test_a_table_as_people_save_it_gives_the_clean_files_result(desk):
    import_table(desk, "proposals", PROPOSALS)
    header = ["Ref", "PROJECT TITLE", "Amount (GBP)", "E-mail", "Summary"]
    rows = [
        ["007", "Café queues", "£48 500,00", "Ines <pi@example.org>", "Who waits?"],
        ["7", "Night buses", "GBP 1.200,50", "New@example.org ", "Who rides?"],
    ]
    text = "Selected this year\r\n\r\n" + "\r\n".join(";".join(row) for row in (header, *rows))
    for table in (text.encode("cp1252"), text.encode("utf-16"), write_xlsx(header, rows)):
        assert effects(preview(desk, "proposals", table)) == ["unchanged", "unchanged"]


@pytest.mark.parametrize("amount", ["48.500", "€100", "$100", "-5", "0", "lots"])
def test_a_doubtful_amount_is_refused_by_its_row(desk, amount):
    plan = preview(desk, "proposals", PROPOSALS.replace("48,500", amount))
    assert [line.row for line in plan.faulty] == [2]


def test_a_missing_column_is_named(desk):
    with pytest.raises(InputError, match="has no column “Amount”"):
        preview(desk, "proposals", PROPOSALS.replace("Amount", "Colour"))


@pytest.mark.parametrize(
    "row",
    [
        'Total,,"49,700.50",,,',
        ",TOTAL:,49700.50,,,",
        ",,49700.50,,,",
        "grand total,2,49700.50,,,",
        ",,49700.50,Sum,,",
        "Sub-total (2 proposals),,,,,",
    ],
)
def test_a_total_is_left_out_and_named_as_one(desk, row):
    plan = preview(desk, "proposals", f"{PROPOSALS}{row}\n")
    assert effects(plan) == ["new", "new", "left_alone"]
    assert plan.lines[-1].detail == "It is a total, so it is left out."


def test_only_a_row_that_names_nobody_is_taken_for_a_total(desk):
    rows = "8,Total recall,5,,,\n,Total war,5,pi@example.org,,\nSUM-1,Bees,5,,,\n"
    assert [line.row for line in preview(desk, "proposals", PROPOSALS + rows).faulty] == [4, 5, 6]
    assert effects(preview(desk, "people", PEOPLE + "Total,3,,,\n"))[-1] == "left_alone"


@pytest.mark.parametrize(
    ("subject", "table"),
    [
        ("proposals", PROPOSALS + "8,Trams,5,NEW@example.org,Nora Ames,\n"),
        (
            "people",
            "Email,Name\na@example.org,Al\nnew@example.org,Noor Aziz\nNEW@example.org,Nora Ames",
        ),
    ],
)
def test_one_new_address_under_two_names_is_refused_by_both_rows(desk, subject, table):
    (line,) = preview(desk, subject, table).faulty
    assert line.detail.startswith("new@example.org is Noor Aziz in row 3, and Nora Ames in row 4.")


def test_a_later_row_need_not_spell_out_a_new_pis_name(desk):
    import_table(desk, "proposals", PROPOSALS + "8,Trams,5,new@example.org,,\n")
    assert imported("8").pi is imported("7").pi
    assert imported("8").revision.content.team[0].name == "Noor Aziz"


def stored(row, *left_out):
    columns = (each.key for each in inspect(row).mapper.column_attrs)
    own = ("id", "proposal_id", "revision_id", "decision_id", *left_out)
    return {each: getattr(row, each) for each in columns if each not in own and "_at" not in each}


def test_an_imported_proposal_is_stored_as_one_that_was_selected_here(desk):
    def state_of(proposal):
        (decision,) = proposal.decisions
        events = select(Event.tag, Event.summary, Event.audience, Event.actor_id)
        last_two = events.filter_by(proposal_id=proposal.id).order_by(Event.id.desc()).limit(2)
        return [
            stored(proposal, "external_id"),
            stored(proposal.revision, "text", "digest", "created_by_id"),
            proposal.revision.content.model_dump(exclude={"statement"}),
            proposal.draft.writing.details,
            stored(decision),
            stored(decision.disposition),
            stored(proposal.cycle, "state_since"),
            (proposal.cycle.team_due_at, proposal.cycle.readers_due_at),
            db.session.execute(last_two).all(),
        ]

    abstract = "Who waits?\nA back\\slash, \\N and “quotes”."
    import_table(desk, "proposals", PROPOSALS.replace("Who waits?", f'"{abstract}"'))
    here = desk.proposal_at("preparing", title="Café queues", abstract=abstract, amount=48_500)
    expected, found = state_of(here), state_of(imported("007"))
    assert found == expected
    told = [each.notice.words for each in entries_of(desk.pi, Notice.proposal_id == 1)]
    assert told == ["An outcome was released", "Your proposal is entered for review"]
    assert verify_everything().faults == []


def test_what_is_imported_or_corrected_is_sealed_and_found(desk, client_of):
    def found_by(words):
        return re.findall(r"ESR-\d+", text_of(client_of(desk.officer).get(f"/proposals?q={words}")))

    import_table(desk, "proposals", PROPOSALS)
    assert set(found_by("aziz rides")) == {"ESR-0002"}
    import_table(desk, "proposals", PROPOSALS.replace("Aziz", "Amin").replace("rides", "drives"))
    assert (found_by("aziz"), set(found_by("amin drives"))) == ([], {"ESR-0002"})
    (state,) = db.session.scalars(select(DraftState))
    assert Details.model_validate_json(state.text).abstract == "Who rides?"
    assert verify_everything().faults == []


def test_a_plan_that_no_longer_holds_imports_nothing(desk):
    plan = preview(desk, "proposals", PROPOSALS)
    prepared = imports.prepare_import(plan)
    invitations.invite(desk.officer, "new@example.org", "Someone Else")
    with pytest.raises(Refusal, match="what row 3 would do has just changed"):
        imports.run_import(desk.officer, plan, prepared)
    assert db.session.scalar(select(func.count(Proposal.id))) == 0


def test_what_changed_since_the_preview_is_shown_and_nothing_is_imported(desk, client_of):
    officer, url = client_of(desk.officer), "/rounds/1/import/proposals"
    page = officer.submit(url, {"table": (BytesIO(PROPOSALS.encode()), "table.csv")})
    invitations.invite(desk.officer, "new@example.org", "Someone Else")
    page = officer.send(url, hidden_fields(page.text) | {"confirm": ""})
    assert (page.status_code, db.session.scalar(select(func.count(Proposal.id)))) == (422, 0)
    assert "The PI is Someone Else" in text_of(page)
    assert officer.send(url, hidden_fields(page.text) | {"confirm": ""}).status_code == 303
    assert imported("7").pi.name == "Someone Else"


def test_past_the_limit_of_new_pis_the_rest_are_named(desk, monkeypatch):
    monkeypatch.setattr("app.workflow.admin.imports.proposals.MOST_NEW_PIS", 1)
    import_table(desk, "proposals", PROPOSALS)
    table = PROPOSALS.replace("new@", "noor@").replace("pi@", "stranger@")
    assert [line.row for line in preview(desk, "proposals", table).faulty] == [3]


def test_with_no_mail_an_officer_gets_the_links_of_imported_applicants(desk, client_of):
    import_table(desk, "people", "Email,Name\nann@example.org,Ann Applicant\n")
    shown = select(Event.actor_id).filter_by(tag=Tag.ACCOUNT_LINK_SHOWN, actor_id=desk.officer.id)
    assert db.session.scalars(shown).all() == []
    officer, ann = client_of(desk.officer), find_user("ann@example.org")
    assert "Ann Applicant" in text_of(officer.get("/rounds/1/invitations"))
    (row,) = rows_in(officer.submit("/rounds/1/invitations", {"person": ann.id}))
    assert invitations.find_invitation(row["Link"].rpartition("/")[2]).user is ann
    assert db.session.scalars(shown).all() == [desk.officer.id]


def test_the_pi_of_a_hidden_proposal_is_listed_like_any_applicant(desk):
    import_table(desk, "proposals", PROPOSALS)
    conflicts.declare_conflict(desk.officer, imported("7").id, "A friend.")
    invitations.invite(desk.admin, "staff@example.org", "Sue Staff", frozenset({Office.FINANCE}))
    noor = find_user("new@example.org")
    assert newcomers.not_yet_signed_in(desk.officer, desk.round) == Newcomers([], [noor], 1)
    assert newcomers.not_yet_signed_in(desk.second_officer, desk.round) == Newcomers([noor], [], 1)
