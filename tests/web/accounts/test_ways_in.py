"""Whoever a page calls invited has a way in: a collaborator, or an invitee with a new role."""

import re

import pytest

from app.models.accounts import Office
from app.workflow.accounts import invitations, people
from app.workflow.inbox.notices import entries_of
from app.workflow.staffing import teams
from app.workflow.staffing.account_requests import requests_for
from tests.support.accounts import landing_of, use_link
from tests.support.client import text_of
from tests.support.mail import drop_waiting_mail, paths_in

CAL = {"name": "Cal Far", "email": "cal@example.net"}
NEEDED = "1 collaborator cannot sign in"


def link_in(page):
    return re.search(r"/welcome/[\w-]+", page.text)[0]


def test_an_officer_lets_in_a_collaborator_from_another_domain(desk, client_of):
    proposal = desk.draft(desk.pi, "A zeppelin")
    pi, officer = client_of(desk.pi), client_of(desk.officer)
    page = pi.submit(f"/proposals/{proposal.id}/team", CAL, follow_redirects=True)
    assert "an officer has been asked to invite them" in text_of(page)
    assert "/welcome/" not in page.text

    assert NEEDED in text_of(officer.get("/"))
    assert entries_of(desk.officer)[0].notice.words == "An account was requested for a collaborator"
    listed = text_of(officer.get("/people"))
    assert "cal@example.net, named by Ines Duarte" in listed
    assert "zeppelin" not in listed
    url = f"/people/requests/{requests_for(desk.officer)[0].id}"
    assert pi.press(url, answer="invite").status_code == 404
    officer.press(url, answer="invite")
    use_link(cal := client_of(None), link_in(officer.get("/people")))
    assert "Ines Duarte invites you to the team" in text_of(cal.get("/"))
    assert NEEDED not in text_of(officer.get("/"))


@pytest.mark.full
def test_a_pi_learns_of_a_refusal_but_not_who_has_an_account(desk, client_of):
    proposal, pi = desk.proposal_at("draft"), client_of(desk.pi)
    named = teams.add_collaborator(desk.pi, proposal.id, **CAL)
    client_of(desk.officer).press(f"/people/requests/{named.id}", answer="refuse")
    assert "A collaborator was not given an account" in text_of(pi.get("/notices"))
    team = f"/proposals/{proposal.id}/team"
    assert "Cal Far" not in text_of(pi.get(team))

    teams.add_collaborator(desk.pi, proposal.id, **CAL)
    with_no_account = text_of(pi.get(team))
    invitations.invite(desk.officer, CAL["email"], "A Guest Reader")
    assert text_of(pi.get(team)) == with_no_account


def test_a_new_role_replaces_an_invitees_link_and_says_so(desk, client_of):
    invited = invitations.invite(desk.officer, **CAL)
    admin, url = client_of(desk.admin), f"/people/{invited.user.id}"
    page = admin.submit(url, {"offices": "finance"}, follow_redirects=True)
    assert "earlier link has stopped working" in text_of(page)
    assert client_of(None).get(invited.link).status_code == 404

    assert invitations.change_offices(desk.admin, invited.user.id, frozenset()) is None
    use_link(cal := client_of(None), link_in(page))
    assert landing_of(cal) == "/"


@pytest.mark.full
class TestWithMailOn:
    @pytest.fixture
    def settings(self, settings, mail_server):
        return mail_server.settings(settings)

    def test_only_the_collaborator_gets_the_link(self, desk, client_of, mail_server):
        def link_mailed():
            mails = mail_server.work_and_take()
            theirs = (each for each in mails if each.recipients == [CAL["email"]])
            [link] = (path for mail in theirs for path in paths_in(mail) if "/welcome/" in path)
            return link

        proposal, officer = desk.proposal_at("draft"), client_of(desk.officer)
        drop_waiting_mail()
        teams.add_collaborator(desk.pi, proposal.id, name="Ida", email="ida@example.org")
        named = teams.add_collaborator(desk.pi, proposal.id, **CAL)
        assert NEEDED in text_of(officer.get("/"))
        officer.press(f"/people/requests/{named.id}", answer="invite")
        assert "/welcome/" not in officer.get("/people").text
        first = link_mailed()

        cal = people.find_user(CAL["email"])
        assert invitations.change_offices(desk.admin, cal.id, frozenset({Office.FINANCE})).is_mailed
        assert client_of(None).get(first).status_code == 404
        use_link(client := client_of(None), link_mailed())
        assert "Ines Duarte invites you to the team" in text_of(client.get("/"))
