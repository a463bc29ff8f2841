import pytest

from app.demo.funder import in_days
from app.errors import Forbidden, InputError, NotFound
from app.models.review.discussions import ThreadAudience
from app.workflow.core.history import history_of
from app.workflow.review import discussions
from tests.support.panel import access_of, make_reader, meet_on

READERS, OFFICERS, TEAM = ThreadAudience


@pytest.fixture
def proposal(desk):
    proposal = desk.proposal_at("reviewed")
    for audience in ThreadAudience:
        discussions.start_thread(desk.panelists[0], proposal.id, audience, "Consent", "Of whom?")
    return proposal


def reach_of(person, proposal):
    """The threads that a person reads, and those in which a reply of theirs is taken."""
    read = {each.audience for each in discussions.threads_for(access_of(person, proposal))}
    written = set()
    for audience in ThreadAudience:
        try:
            discussions.reply(person, proposal.id, audience, 1, "A reply.")
        except Forbidden:
            assert audience in read
        except NotFound:
            assert audience not in read
        else:
            written.add(audience)
    return read, written


def test_each_audience_is_enforced(desk, proposal):
    everything = set(ThreadAudience)
    assert reach_of(desk.chair, proposal) == (everything, everything)
    assert reach_of(desk.panelists[1], proposal) == (everything, everything)
    assert reach_of(desk.auditor, proposal) == (everything, set())
    assert reach_of(desk.officer, proposal) == ({OFFICERS, TEAM}, {OFFICERS})
    assert reach_of(desk.pi, proposal) == ({TEAM}, {TEAM})
    for outsider in (desk.panelists[2], desk.reviewers[0], desk.finance):
        with pytest.raises(NotFound):
            reach_of(outsider, proposal)
    meet_on(desk, proposal)
    assert reach_of(desk.panelists[2], proposal) == ({OFFICERS, TEAM}, {OFFICERS})
    make_reader(desk, proposal, desk.panelists[2])
    assert reach_of(desk.panelists[2], proposal) == (set(), set())
    with pytest.raises(Forbidden):
        discussions.start_thread(desk.pi, proposal.id, READERS, "Hello", "Who are you?")


def test_to_the_team_every_reader_is_the_panel(desk, proposal):
    discussions.reply(desk.pi, proposal.id, TEAM, 1, "Is that you, Phaedra Quill?")
    with pytest.raises(InputError, match="is a reader"):
        discussions.reply(desk.panelists[0], proposal.id, TEAM, 1, "Yes. Phaedra Quill")
    team = access_of(desk.pi, proposal)
    posts = discussions.thread_of(team, TEAM, 1).posts
    assert [discussions.author_of(team, post) for post in posts] == ["The panel", "Ines Duarte"]
    authors = [author for event, author in history_of(team) if "thread" in event.tag]
    assert authors == ["Ines Duarte", "The panel"]


def test_a_note_of_a_conversation_reaches_the_team_only_when_shared(desk, proposal):
    def note(held_on, share):
        return discussions.note_conversation(desk.chair, proposal.id, held_on, "Met.", share=share)

    kept, shared = note(in_days(-1), share=False), note(in_days(-1), share=True)
    seen = discussions.threads_for(access_of(desk.pi, proposal))
    assert (shared in seen, kept in seen) == (True, False)
    with pytest.raises(InputError, match="not come yet"):
        note(in_days(3), share=False)


def test_threads_stay_open_until_the_release_and_readable_after_it(desk, proposal):
    desk.advance(proposal, "reviewed", "decided")
    assert reach_of(desk.pi, proposal) == ({TEAM}, {TEAM})
    desk.release(proposal)
    assert reach_of(desk.pi, proposal) == ({TEAM}, set())
