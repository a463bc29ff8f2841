"""The chair's steps on many proposals: each is previewed, and does what its preview showed."""

import re
from datetime import timedelta

import pytest

from app.demo.funder import in_days
from app.models.base import now
from app.models.content import EvidenceStatus, ExceptionRequest
from app.models.review.meetings import Ballot
from app.models.review.panel import NewConcern, Verdict
from app.workflow.review import corrections
from app.workflow.review.board import reminders, steps
from app.workflow.review.meetings import items, scheduling
from app.workflow.review.panel import dissent, recommendations, rulings
from app.workflow.staffing.conflicts import declare_conflict
from tests.support.client import hidden_fields, text_of
from tests.support.mail import recipients_of
from tests.support.panel import change_details, hold_vote, make_reader, meet_on

RULE, REMIND, AGENDA, RECOMMEND = (f"/rounds/1/board/{step}" for step in steps.STEPS)
WHY = {"reasons": "The commitments meet the risks."}


@pytest.fixture
def chair(desk, client_of):
    return client_of(desk.chair)


def as_drawn(preview):
    return hidden_fields(preview.text) | {
        "number": re.findall(r'"number" value="(\d+)"', preview.text)
    }


def states(*proposals):
    return [each.cycle.state for each in proposals]


def test_rulings_show_each_reason_and_touch_only_the_ticked(desk, chair):
    first, second = (desk.proposal_at("in_review") for _ in range(2))
    preview = chair.get(RULE)
    assert first.cycle.content.exceptions["model_card"].reason in text_of(preview)
    form = as_drawn(preview)
    assert "Tick at least one" in chair.post(RULE, data=form | {"number": []}).text
    refusal = form | {"number": "1", "ruling": "refuse"}
    assert "Give a reason" in chair.post(RULE, data=refusal).text
    assert chair.post(RULE, data=refusal | {"note": "You do have data."}).status_code == 303
    assert set(rulings.ruled(first.cycle).values()) == {False}
    assert rulings.ruled(second.cycle) == {}

    stale = chair.post(RULE, data=form | {"ruling": "accept"})
    assert "this changed after you opened the page" in stale.text
    assert "No exception awaits a ruling" in stale.text
    assert rulings.ruled(second.cycle) == {}
    chair.post(RULE, data=as_drawn(stale) | {"ruling": "accept"})
    assert list(rulings.ruled(second.cycle).values()) == [True] * 4
    assert set(rulings.ruled(first.cycle).values()) == {False}


def test_a_reminder_goes_once_a_day_to_those_who_have_not_filed(
    app, desk, chair, mail_server, monkeypatch
):
    proposal = desk.proposal_at("in_review")
    desk.review(proposal, desk.panelists[0])
    make_reader(desk, proposal, desk.panelists[1])
    app.config["SETTINGS"] = mail_server.settings(app.config["SETTINGS"])
    first, second = chair.get(REMIND), chair.get(REMIND)
    assert "To be reminded Pavel Zelenka Reviews due" in text_of(first)
    chair.post(REMIND, data=as_drawn(first))
    assert "reminded in the last 24 hours" in chair.post(REMIND, data=as_drawn(second)).text
    (mail,) = mail_server.work_and_take()
    assert recipients_of([mail]) == [desk.panelists[1].email]
    assert "The chair reminded you" in mail.get_body(["plain"]).get_content()
    monkeypatch.setattr(reminders, "now", lambda: now() + timedelta(hours=25))
    assert as_drawn(chair.get(REMIND))["number"] == ["1"]


def test_an_agenda_takes_those_in_view(desk, chair):
    desk.proposal_at("reviewed")
    split = desk.proposal_at("reviewed")
    desk.review(split, desk.panelists[2], Verdict.NOT_YET)
    assert "No meeting is planned" in chair.get(AGENDA).text
    meeting = scheduling.call_meeting(desk.chair, 1, scheduling.Plan("Spring meeting", now()))
    url = f"{AGENDA}?show=split"
    done = chair.post(url, data=as_drawn(chair.get(url)) | {"meeting": meeting.id})
    assert done.location == "/rounds/1/board?show=split"
    again = chair.get(AGENDA)
    assert as_drawn(again)["number"] == ["1"]
    assert "ESR-0002 It is on the agenda of “Spring meeting”." in text_of(again)


def test_gos_are_recommended_all_or_none_as_previewed(desk, chair, monkeypatch):
    first, second = (desk.proposal_at("reviewed") for _ in range(2))
    form = as_drawn(chair.get(RECOMMEND))
    named = chair.post(RECOMMEND, data=form | {"reasons": "Pavel Zelenka liked it."})
    assert "is a reader, and the team reads this" in named.text
    desk.review(second, desk.panelists[1], Verdict.NO_GO)
    stale = chair.post(RECOMMEND, data=form | WHY)
    assert "this changed after you opened the page" in stale.text
    forced = chair.post(RECOMMEND, data=as_drawn(stale) | WHY | {"number": ["1", "2"]})
    assert "because of ESR-0002. Its readers are split." in forced.text
    assert states(first, second) == ["in_review", "in_review"]

    desk.review(second, desk.panelists[1])
    monkeypatch.setattr(steps, "MOST_AT_ONCE", 1)
    preview = chair.get(RECOMMEND)
    assert "ESR-0002 The limit is 1 at once." in text_of(preview)
    chair.post(RECOMMEND, data=as_drawn(preview) | WHY)
    assert states(first, second) == ["recommended", "in_review"]
    assert first.cycle.recommendation.reasons == WHY["reasons"]

    form = as_drawn(chair.get(RECOMMEND))
    declare_conflict(desk.chair, second.id, "A cousin.")
    assert chair.post(RECOMMEND, data=form | WHY).status_code == 422
    assert states(second) == ["in_review"]


@pytest.mark.full
def test_a_go_that_needs_the_chairs_own_look_is_left_out(desk, chair):
    expected = {}

    def left_out(why, stage="reviewed"):
        proposal = desk.proposal_at(stage)
        expected[proposal.reference] = why
        return proposal

    first, second, third = desk.panelists
    make_reader(desk, left_out("Yet to file: Petra Yilmaz."), third)
    desk.review(left_out("1 required concern is"), first, concerns=(NewConcern(text="Who?"),))
    dissent.record_dissent(first, left_out("1 dissent is on record.").id, "I differ.")
    unruled = left_out("Its exceptions await your ruling.", "in_review")
    against = left_out("Its readers say “No-go”.")
    for reader in (first, second):
        desk.review(unruled, reader)
        desk.review(against, reader, Verdict.NO_GO)
    corrected = left_out("The PI has offered a correction")
    change_details(desk, corrected, abstract="Corrected.")
    corrections.offer_correction(desk.pi, corrected.id, "A slip.")
    voted_on = left_out("Someone voted against it")
    meeting = meet_on(desk, voted_on, left_out("It is on the agenda"))
    hold_vote(desk, voted_on, meeting, Ballot.FOR, Ballot.FOR, Ballot.AGAINST)
    items.close_item(desk.chair, voted_on.id, meeting.id)
    recommendations.send_back(desk.officer, left_out("It was sent back", "recommended").id, "No.")
    deferred = left_out("A go would carry conditions", "preparing")
    desk.screen_out(deferred)
    later = ExceptionRequest(status=EvidenceStatus.DEFERRED, reason="Soon.", due_on=in_days(30))
    desk.write(deferred, "exceptions", deferred.draft.writing.exceptions | {"datasheet": later})
    desk.send(deferred)
    desk.advance(deferred, "in_review", "reviewed")

    page = text_of(chair.get(RECOMMEND))
    assert "No proposal qualifies." in page
    assert [each for each, why in expected.items() if f"{each} {why}" not in page] == []
