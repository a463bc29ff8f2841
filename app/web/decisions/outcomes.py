"""A round's ranking by merit, and the release of its outcomes."""

from flask import render_template, url_for
from flask.typing import ResponseReturnValue

from app.services import locks
from app.services.database import locking
from app.services.templating import counted
from app.web.core.arguments import number_asked, numbers_posted
from app.web.core.bulk import bulk
from app.web.core.downloads import send_table
from app.web.core.forms import BOTH, PageForm, submit
from app.web.core.guard import actor
from app.web.decisions.deciding import confirm_release
from app.web.rounds.routes import blueprint
from app.workflow.core.access import get_round
from app.workflow.decisions import releases
from app.workflow.decisions.budget import budget_of
from app.workflow.decisions.ranking import rank_round
from app.workflow.reporting import exports
from app.workflow.reporting.exports.proposals import ranked
from app.workflow.reporting.listing import last_page_at_most

# Most rounds fit on one page, with their budget line in sight.
RANKING_PAGE_SIZE = 250


@blueprint.get("/<int:round_id>/ranking")
def ranking(round_id: int) -> str:
    round_ = get_round(actor(), round_id)
    found = rank_round(actor(), round_)
    total = len(found.placings)
    page = last_page_at_most(number_asked("page") or 1, total, RANKING_PAGE_SIZE)
    return render_template(
        "decisions/ranking.html",
        round=round_,
        ranking=found,
        split=found.split_by_budget(),
        first_over=next(iter(found.past_the_line()), None),
        can_act=actor().is_officer,
        shown=found.placings[(page - 1) * RANKING_PAGE_SIZE : page * RANKING_PAGE_SIZE],
        page=page,
        has_more=page * RANKING_PAGE_SIZE < total,
    )


@blueprint.get("/<int:round_id>/ranking.<any(csv, xlsx):file_format>")
def export_ranking(round_id: int, file_format: str) -> ResponseReturnValue:
    sheet = ranked(rank_round(actor(), get_round(actor(), round_id)))
    return send_table(exports.write_out(sheet, file_format), "ranking", file_format)


@blueprint.route("/<int:round_id>/release", methods=BOTH)
@bulk("POST")
def release(round_id: int) -> ResponseReturnValue:
    round_ = get_round(actor(), round_id, to_change=True)
    form, chosen = PageForm(), set(numbers_posted("decision"))

    def action() -> str:
        outcomes = releases.release_together(actor(), round_, chosen)
        confirm_release(outcomes, round_.currency)
        return url_for(".release", round_id=round_id)

    done = f"Released {counted(len(chosen), 'outcome')}."
    with locking(locks.BULK):
        response = submit(form, action, done=done)
    return response or render_template(
        "decisions/release.html",
        round=round_,
        form=form,
        unreleased=releases.unreleased_in(actor(), round_),
        budget=budget_of(actor(), round_),
        undecided=releases.count_undecided(actor(), round_),
        chosen=chosen if form.is_submitted() else None,
    )
