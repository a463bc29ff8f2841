from itertools import product

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from app.models.content import Details
from app.models.review.cycles import CycleState
from app.services.database import transaction
from app.workflow.accounts import people
from app.workflow.core.access import Right, authorize
from app.workflow.core.stages import Stage, stage_of
from app.workflow.reporting import listing
from app.workflow.reporting.filters import Filters, Order
from app.workflow.staffing import conflicts
from tests.support.officers import add_in_bulk, pass_the_date

TITLES = [
    "Žluťoučký kůň a Straße",
    "Οδός της ΣΟΦΊΑΣ",
    "Доверие к ИИ",
    "城市公交的公平性研究",
    "किताब की दुकान",
    "Łódź and Tromsø",
    "50% of bus_stops start late",
    "مَدْرَسَة للجميع",
]
FINDS = {
    "zlutoucky KUN": 0,
    "z\u030cluť": 0,
    "STRASSE": 0,
    "οδοσ σοφιας": 1,
    "ДОВЕРИЕ ии": 2,
    "公平": 3,
    "किताब": 4,
    "lodz tromso": 5,
    "50%": 6,
    '"bus stops"': 6,
    "مدرسة": 7,
    "ESR-0003": 2,
    "esr 4": 3,
    "0005": 4,
}
FINDS_NOTHING = ("%", "_", "art", "平公", "कातिब", '"stops bus"', "ESR-0099", "kun OR lodz", '"')


def numbers(user, **filters):
    return [row.number for row in listing.list_proposals(user, Filters(**filters)).rows]


def test_search_ignores_case_and_accents_in_any_script(desk):
    ids = [desk.draft(desk.pi, title, "Nothing.").id for title in TITLES]
    found = {search: numbers(desk.pi, search=search) for search in (*FINDS, *FINDS_NOTHING)}
    expected = {search: [ids[place]] for search, place in FINDS.items()}
    assert found == expected | {search: [] for search in FINDS_NOTHING}
    assert numbers(desk.pi, search="ESR-0001, ESR-0002") == [2, 1]
    assert numbers(desk.officer, search="ESR-0001") == []


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(max_size=30))
def test_no_search_is_read_as_syntax(desk, typed):
    assert numbers(desk.officer, search=typed) == []


def test_search_follows_what_was_submitted_and_the_pis_name(desk):
    proposal = desk.proposal_at("submitted", abstract="About ferries.")
    desk.write(proposal, "details", Details(title="Trams", abstract="About trams.", amount=5))
    assert (numbers(desk.officer, search="ferr"), numbers(desk.officer, search="tram")) == ([1], [])
    desk.submit(proposal)
    people.update_profile(desk.pi, name="Inês Góis", department="", expertise="")
    assert numbers(desk.officer, search="trams gois") == [1]
    assert numbers(desk.officer, search="ferr") + numbers(desk.officer, search="duarte") == []


def test_search_and_order_tell_nothing_that_is_hidden(desk):
    for amount in (30, 10, 20):
        desk.proposal_at("preparing", title="Buses", abstract="A secret plan.", amount=amount)
    assert numbers(desk.finance, search="buses secret") == []
    assert numbers(desk.finance, search="buses") == [3, 2, 1]
    assert numbers(desk.officer, order=Order.AMOUNT) == [1, 3, 2]
    assert numbers(desk.panelists[0], order=Order.AMOUNT) == [1, 2, 3]
    conflicts.declare_conflict(desk.officer, 2, "A friend.")
    assert listing.list_proposals(desk.officer, Filters(search="secret")).counts.total() == 2


def test_titles_sort_as_in_a_dictionary(desk):
    for title in ("Zebras", "Écoles", "apples"):
        desk.draft(desk.pi, title)
    assert numbers(desk.pi, order=Order.TITLE, descending=False) == [3, 2, 1]


def test_the_lists_stage_is_the_one_on_the_proposals_page(desk):
    proposal = desk.proposal_at("in_review")
    for state, halted, user in product(CycleState, (False, True), (desk.pi, desk.officer)):
        with transaction():
            proposal.cycle.state, proposal.cycle.halted = state, halted
            proposal.state = "awarded"
        stage = stage_of(authorize(user, proposal.id, Right.SEE_TITLE))
        assert listing.list_proposals(user, Filters()).counts == {stage: 1}
        assert [each for each in Stage if numbers(user, stage=each)] == [stage]


def test_only_those_who_oversee_can_filter_by_being_overdue(desk):
    _, late = desk.proposal_at("preparing"), desk.proposal_at("preparing")
    pass_the_date(late)
    assert numbers(desk.officer, overdue=True) == [late.id]
    assert numbers(desk.panelists[0], overdue=True) == []


def test_pages_hold_each_proposal_once_in_any_order(desk):
    add_in_bulk(desk, 120)
    for order in Order:
        pages = [listing.list_proposals(desk.pi, Filters(order=order), page) for page in (1, 2, 99)]
        assert sorted(row.number for page in pages for row in page.rows) == list(range(1, 121))
        assert [page.has_more for page in pages] == [True, True, False]
