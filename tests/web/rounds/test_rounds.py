import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from app.errors import Refusal
from app.models.rounds import Criterion, Question, Round
from app.services.database import db
from app.workflow.decisions.ranking import rank_round
from app.workflow.rounds import deadlines, editing
from tests.support.client import text_of
from tests.support.controls import send
from tests.support.officers import rows_in


def set_policy(desk, **changes):
    settings = editing.RoundSettings.of(desk.round)
    settings = replace(settings, policy=settings.policy.model_copy(update=changes))
    editing.update_round(desk.officer, desk.round.id, settings)


@pytest.fixture
def server_in_auckland(monkeypatch):
    monkeypatch.setenv("TZ", "Pacific/Auckland")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize(
    ("zone", "typed", "instant"),
    [
        ("Asia/Kolkata", "2031-11-02T01:30", datetime(2031, 11, 1, 20, 0, tzinfo=UTC)),
        # The clocks pass this time twice.
        ("America/New_York", "2031-11-02T01:30", datetime(2031, 11, 2, 6, 30, tzinfo=UTC)),
    ],
)
@pytest.mark.usefixtures("server_in_auckland")
def test_a_deadline_is_one_instant_however_often_it_is_saved(desk, client_of, zone, typed, instant):
    officer, url = client_of(desk.officer), f"/rounds/{desk.round.id}/edit"
    dates = dict.fromkeys(deadlines.DEADLINES, typed)
    for changes in ({"time_zone": zone, **dates}, {}, {}):
        assert send(officer, url, changes).status_code == 303
        assert desk.round.proposals_due_at == instant
    page = client_of(desk.pi).get(f"/proposals/{desk.draft(desk.pi).id}").text
    assert f'datetime="{instant.isoformat()}"' in page
    assert "2 November 2031, 01:30" in page


def test_a_copy_has_the_policy_and_people_and_next_years_dates(desk, client_of):
    officer, question = client_of(desk.officer), Question(key="q", text="Why?", required=False)
    set_policy(desk, questions=[question])
    changes = {
        "name": "Seed 2027",
        "letter_texts-go": "Well done.",
        "criteria-matters-score_words-4": "Vital",
    }
    send(officer, f"/rounds/{desk.round.id}/edit", changes)
    desk.proposal_at("submitted")
    assert send(officer, f"/rounds/{desk.round.id}/copy").status_code == 303
    copy = db.session.get(Round, 2)
    assert (copy.name, copy.policy) == ("Seed 2028", desk.round.policy)
    assert (copy.policy.questions, copy.policy.letter_texts) == ([question], {"go": "Well done."})
    assert copy.policy.criteria[0].score_words[4] == "Vital"
    local = [each.proposals_due_at.astimezone(each.zone) for each in (copy, desk.round)]
    assert local[0] - local[1] == timedelta(weeks=52)
    seats = [[(each.user_id, each.seat) for each in one.members] for one in (copy, desk.round)]
    assert seats[0] == seats[1]
    assert rank_round(desk.officer, copy).placings == []


def test_an_answer_keeps_the_wording_that_it_was_given_to(desk, client_of):
    set_policy(desk, questions=[Question(key="q", text="Will you work with children?")])
    proposal, pi = desk.draft(desk.pi), client_of(desk.pi)
    with pytest.raises(Refusal, match="This needs an answer: Will you work with children"):
        desk.submit(proposal)
    url = f"/proposals/{proposal.id}/details"
    opened = pi.get(url).text
    set_policy(desk, questions=[Question(key="q", text="Will you work with adults?")])
    send(pi, url, {"answers-q-text": "No."}, opened)
    assert "stands under the earlier wording" in pi.get(url).text
    send(pi, url, {"title": "Another title"})
    desk.submit(proposal)
    send(pi, url, {"answers-q-text": "Yes."})
    set_policy(desk, questions=[])
    read = text_of(client_of(desk.officer).get(f"/proposals/{proposal.id}/text"))
    assert "Will you work with children? No." in read
    assert "Will you work with adults? Yes." in text_of(pi.get(f"/proposals/{proposal.id}/text"))
    (row,) = rows_in(client_of(desk.officer).get("/abstracts.csv"))
    assert row["Will you work with children?"] == "No."


def test_a_change_of_criteria_alters_no_filed_score(desk, client_of):
    proposal, reviewer = desk.proposal_at("scored"), client_of(desk.reviewers[1])
    url = f"/proposals/{proposal.id}/score"
    opened = reviewer.get(url).text
    criteria = [Criterion(key="matters", name="Reach", weight=3), desk.round.policy.criteria[1]]
    set_policy(desk, criteria=criteria)
    changes = {"score_matters": "5", "score_approach": "1", "file": "1"}
    refused = send(reviewer, url, changes, opened)
    assert "Criteria Removed: Significance" in text_of(refused)
    assert send(reviewer, url, changes, refused.text).status_code == 303
    (placing,) = rank_round(desk.officer, desk.round).placings
    assert (placing.mean, placing.outdated) == (4, 1)
    rows = rows_in(client_of(desk.officer).get("/merit-reviews.csv"))
    scores = [(row["Significance (weight 1)"], row["Reach (weight 3)"]) for row in rows]
    assert scores == [("4", ""), ("", "5")]
