from decimal import Decimal

import pytest
from sqlalchemy import func, select

from app.errors import InputError, Refusal
from app.models.content import Details, Statement
from app.models.proposals import Proposal, Revision
from app.services.database import db
from app.tables.writing import write_xlsx
from app.workflow.accounts.people import find_user
from app.workflow.rounds import newcomers
from app.workflow.staffing import conflicts
from tests.support.officers import import_table, preview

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
    assert newcomers.not_yet_signed_in(desk.officer, desk.round) == [zoe]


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
    assert "in place of Chidi Nwosu" in plan.lines[0].detail
    assert [line.row for line in plan.faulty] == [3, 4, 5, 6, 7, 8]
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
