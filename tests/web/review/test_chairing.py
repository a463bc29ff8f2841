import pytest

from app.demo.funder import in_days
from app.errors import InputError
from app.models.review.discussions import ThreadAudience
from app.models.review.panel import NewConcern, Outcome, Settlement, Verdict
from app.models.staffing import Duty
from app.services.database import transaction
from app.workflow.awards.later_cycles import request_amendment
from app.workflow.core.anonymity import require_no_reader_named
from app.workflow.core.warnings import take_warnings
from app.workflow.inbox.tasks import tasks_on
from app.workflow.review import discussions
from app.workflow.review.panel import feedback
from app.workflow.staffing.conflicts import declare_conflict
from app.workflow.staffing.stand_ins import name_stand_in
from tests.support.client import agreement_to, hidden_fields, text_of
from tests.support.panel import access_of, make_reader

GO = {"reasons": "Sound.", "outcome": "go", "percent_before_conditions": "50"}
FEEDBACK = {"message": "Please say more.", "due_on": in_days(9).isoformat()}
STEPS = pytest.mark.parametrize(("page", "typed"), [("recommend", GO), ("feedback/new", FEEDBACK)])


@pytest.fixture
def proposal(desk):
    return desk.proposal_at("reviewed")


def tasks(person, proposal):
    return [task.label for task in tasks_on(access_of(person, proposal))]


@STEPS
def test_going_on_without_a_reader_warns_and_keeps_their_text(
    desk, proposal, client_of, page, typed
):
    make_reader(desk, proposal, desk.panelists[2])
    chair, reader = client_of(desk.chair), client_of(desk.panelists[2])
    url = f"/proposals/{proposal.id}"
    writing = hidden_fields(reader.get(f"{url}/review").text)
    panel = text_of(chair.get(f"{url}/panel"))
    assert ("Yet to file: Petra Yilmaz" in panel, "reviews are in" in panel) == (True, False)
    form = hidden_fields(chair.get(f"{url}/{page}").text) | typed
    asked = chair.post(f"{url}/{page}", data=form)
    assert "Petra Yilmaz has not filed" in text_of(asked)
    assert chair.post(f"{url}/{page}", data=form | agreement_to(asked.text)).status_code == 303
    late = reader.post(f"{url}/review", data=writing | {"risks": "All my thoughts.", "file": "1"})
    assert (late.status_code, "What you wrote is kept" in late.text) == (422, True)
    assert "All my thoughts." in reader.get(f"{url}/review").text
    told = [client_of(each).get("/notices").text for each in desk.panelists]
    assert ["gone on without your review" in each for each in told] == [False, False, True]


@STEPS
def test_a_part_of_a_reader_s_name_must_be_confirmed(desk, proposal, client_of, page, typed):
    chair, url = client_of(desk.chair), f"/proposals/{proposal.id}/{page}"
    named = dict.fromkeys(("reasons", "message"), "As Dr Quill says.")
    asked = chair.post(url, data=hidden_fields(chair.get(url).text) | typed | named)
    assert "“Quill” is part of a reader's name" in text_of(asked)
    assert proposal.cycle.state == "in_review"


def test_which_words_give_a_reader_away(desk, proposal):
    cases = [
        ("José Núñez-Øster", ["JOSE's point", "nunez", "Dr Oster"], ["Josephine"]),
        ("Dr. A. J. van der Berg", ["Berg"], ["A van, der Dr J", "iceberg"]),
        ("Le Thi Hoa", ["Dr Le"], ["let"]),
        ("Ines O'Brien", ["Dr O’Brien"], ["Ines, o my"]),
        ("Пётр Иванов", ["петр", "по словам Иванова"], ["диванов"]),
        ("Ελένη Παππά", ["ΕΛΕΝΗ"], []),
        ("王小明", ["请问王教授", "小明说"], ["说明"]),
        ("김민수", ["민수는"], ["수학"]),
        ("مُحَمَّد بن سالم", ["قال محمد"], []),
        ("सीमा शर्मा", ["डॉ शर्मा ने"], ["समय"]),
    ]
    with transaction():
        for name, telling, harmless in cases:
            desk.panelists[0].name = name
            for text in telling + harmless:
                require_no_reader_named(proposal, text)
                assert bool(take_warnings()) == (text in telling), text
            with pytest.raises(InputError, match="is a reader"):
                require_no_reader_named(proposal, f"Ask {name}.")


def test_a_condition_falls_with_the_chair_who_made_it(desk, proposal, client_of):
    desk.review(proposal, desk.panelists[0], concerns=(NewConcern(text="Pay?", required=False),))
    concern = proposal.cycle.concerns[0]
    condition = (Settlement.CONDITION, "Hire my firm.", in_days(30))
    feedback.settle_concern(desk.chair, proposal.id, concern.id, *condition)
    declare_conflict(desk.chair, proposal.id, "My student.")
    name_stand_in(desk.officer, proposal.id, Duty.CHAIR, desk.stranger.id)
    desk.chair = desk.stranger
    assert "Rule on exceptions" in tasks(desk.chair, proposal)
    desk.accept_exceptions(proposal)
    stand_in, url = client_of(desk.chair), f"/proposals/{proposal.id}/recommend"
    assert "Hire my firm" not in text_of(stand_in.get(url))
    assert stand_in.submit(url, GO).status_code == 303
    assert proposal.cycle.recommendation.outcome == Outcome.GO


def test_feedback_and_replies_stay_once_an_amendment_is_open(desk, proposal, client_of):
    desk.review(proposal, desk.panelists[0], concerns=(NewConcern(text="Who checks?"),))
    desk.ask_for_revision(proposal)
    desk.reply(proposal, "The residents do.")
    desk.send(proposal)
    for reader in desk.panelists[:2]:
        desk.review(proposal, reader, resolve=True)
    desk.advance(proposal, "reviewed", "awarded")
    request_amendment(desk.pi, proposal.id, "More buses.")
    for person in (desk.pi, desk.chair):
        page = text_of(client_of(person).get(f"/proposals/{proposal.id}/feedback"))
        assert "From the first review, which is over." in page
        assert "Who checks? The team's reply The residents do." in page


def test_the_chair_is_asked_to_rule_on_exceptions(desk, client_of):
    proposal = desk.proposal_at("in_review")
    assert proposal.reference not in client_of(desk.chair).get("/notices").text
    assert "Rule on exceptions" in tasks(desk.chair, proposal)
    with transaction():
        # As release 0.1.0 left it.
        proposal.cycle.awaits_ruling = None
    assert "Rule on exceptions" in tasks(desk.chair, proposal)
    desk.accept_exceptions(proposal)
    assert "Rule on exceptions" not in tasks(desk.chair, proposal)


def test_the_chair_is_asked_to_answer_each_time_the_team_writes(desk, proposal, client_of):
    thread = discussions.start_thread(desk.pi, proposal.id, ThreadAudience.TEAM, "When?", "Soon?")
    for writer, is_asked in ((desk.chair, False), (desk.pi, True), (desk.panelists[0], False)):
        discussions.reply(writer, proposal.id, thread.audience, thread.number, "And then?")
        assert ("Answer the team's question" in tasks(desk.chair, proposal)) == is_asked
    assert "The team has written" not in client_of(desk.chair).get("/notices").text


def test_the_checklist_says_met_only_of_what_is(desk, client_of):
    proposal, chair = desk.proposal_at("in_review"), client_of(desk.chair)
    url = f"/proposals/{proposal.id}"
    assert "Not yet Every required concern" in text_of(chair.get(f"{url}/panel"))
    for reader in desk.panelists[:2]:
        desk.review(proposal, reader, Verdict.NO_GO)
    page = text_of(chair.get(f"{url}/recommend"))
    assert "Met Every required concern" in page
    assert "whatever they say: 2 “No-go”" in page
    assert "Not yet A verdict or a vote supports a go" in page
    early = text_of(client_of(desk.officer).get(f"{url}/decision"))
    assert ("No-go" in early, "No reader's verdict" in early) == (False, False)
