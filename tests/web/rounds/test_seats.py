"""The invitation to a seat, and declining it."""

from datetime import timedelta

import pytest

from app.models.rounds import Seat
from app.models.staffing import Duty
from app.services.database import db, transaction
from app.services.templating import moment
from app.workflow.inbox.tasks import tasks_of
from app.workflow.rounds import invitations, members
from app.workflow.staffing import assignments, conflicts
from tests.support.client import text_of
from tests.support.mail import drop_waiting_mail, paths_in


@pytest.fixture
def settings(settings, mail_server):
    return mail_server.settings(settings)


def invitation_of(user):
    db.session.expire_all()
    return next(map(invitations.invitation_to, invitations.seats_held([user.id])), None)


def link_of(user):
    return f"/decline/{invitation_of(user).token}"


@pytest.mark.parametrize("email", ["new@example.org", "stranger@example.org"])
def test_one_mail_invites_and_only_a_press_declines(desk, mail_server, client_of, email):
    drop_waiting_mail()
    seat = {"seat": Seat.PANELIST, "discipline": "Law"}
    user = members.add_member(desk.officer, desk.round.id, email=email, name="Nia", **seat).user
    [message] = mail_server.work_and_take()
    assert message["Subject"] == "Invitation to serve as a panelist in an ethics review"
    for words in (
        f"{desk.officer.name} invites you to serve as a panelist in {desk.round.name}.",
        "at least 2 readers. How many there will be is not known",
        f"due by {moment(desk.round.reviews_due_at, desk.round.zone)}",
    ):
        assert words in message.text
    visitor, link = client_of(None), paths_in(message)[1]
    assert "Decline this seat?" in text_of(visitor.get(link))
    assert invitation_of(user)
    assert "has been told" in text_of(visitor.get(visitor.submit(link).location))
    assert invitation_of(user) is None
    [told] = mail_server.work_and_take()
    assert told.recipients == [desk.officer.email]
    assert f"{user.name} declined to serve as a panelist" in told.text
    assert "You no longer have this seat" in text_of(visitor.get(link))


def test_the_work_is_counted_from_what_the_person_may_know(desk):
    *_, hidden = (desk.proposal_at("submitted") for _ in range(3))
    conflicts.declare_conflict(desk.reviewers[0], hidden.id, "My student.")
    assert "2 proposals and 3 merit reviewers" in invitation_of(desk.reviewers[0]).work
    assert invitation_of(desk.reviewers[1]).work.endswith(
        "3 proposals and 3 merit reviewers, so an even share is up to 2."
    )


@pytest.mark.full
def test_a_reader_who_declines_hands_their_work_back_to_the_chair(desk, client_of):
    proposal, (filed, leaving, *_) = desk.proposal_at("in_review"), desk.panelists
    desk.review(proposal, filed)
    assignments.assign(desk.chair, proposal.id, Duty.READER, leaving.id)
    assert "Assign readers" not in [task.label for task in tasks_of(desk.chair)[0]]
    client, link = client_of(leaving), link_of(leaving)
    assert link in client.get(f"/rounds/{desk.round.id}/seat").text
    client.submit(link)
    assert "Assign readers" in [task.label for task in tasks_of(desk.chair)[0]]
    assert "A reader has declined to serve" in text_of(client_of(desk.chair).get("/notices"))
    assert client.get(f"/proposals/{proposal.id}").status_code == 404
    for user in (desk.pi, desk.officer):
        assert leaving.name not in client_of(user).get(f"/proposals/{proposal.id}/history").text


def test_a_link_is_for_one_invitation_and_an_old_one_needs_its_owner(desk, client_of):
    panelist, visitor = desk.panelists[0], client_of(None)
    link = link_of(panelist)
    assert visitor.get(link.replace("/decline/", "/decline/x")).status_code == 404
    seat = {"seat": Seat.CHAIR, "discipline": "Law"}
    members.add_member(desk.officer, desk.round.id, email=panelist.email, name="", **seat)
    assert visitor.get(link).status_code == 404
    with transaction():
        invitation_of(panelist).member.invited_at -= timedelta(days=15)
    link = link_of(panelist)
    answers = [
        each.get(link).status_code for each in (visitor, client_of(desk.pi), client_of(panelist))
    ]
    assert answers == [404, 404, 200]
