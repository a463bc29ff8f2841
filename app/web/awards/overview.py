"""The award's own page, and the steps that concern it as a whole."""

from flask.typing import ResponseReturnValue

from app.errors import NotFound
from app.services.templating import money
from app.web.awards.routes import AWARD, award_url, blueprint
from app.web.core.facts import terms_in_words
from app.web.core.forms import BOTH, Facts, ReasonForm, act, ask, confirm
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal
from app.workflow.awards import conditions, late_conflicts, payments, reports
from app.workflow.awards.record import Award, award_of
from app.workflow.core import transitions
from app.workflow.core.access import Right, authorize


@blueprint.get(AWARD)
def show(number: int) -> str:
    access = authorize(actor(), number, Right.SEE_TITLE)
    award = award_of(access.proposal)
    if not award.goes:
        raise NotFound
    if not access.can(Right.SEE_PAYMENTS):
        access.require(Right.SEE_FEEDBACK)
    is_running = transitions.can_take(access, transitions.CLOSE)
    can_manage = access.can(Right.DECIDE) and award.go is not None
    conflicts = award.late_conflicts if can_manage else []
    return render_proposal(
        access,
        "awards/show.html",
        award=award,
        can_manage=can_manage,
        obligations=[
            (each, conditions.can_act_on(access, award, each) and conditions.step_of(access))
            for each in conditions.obligations_for(access, award)
        ],
        terms=access.can(Right.LEAD) and _terms_facts(award),
        shows_payments=access.can(Right.SEE_PAYMENTS),
        payments=payments.payments_for(access, award),
        shows_reports=access.can(Right.SEE_HISTORY),
        reports=[
            (each, reports.can_read(access, each), reports.is_owed(access.proposal, each))
            for each in reports.reports_for(access)
        ],
        is_running=is_running,
        closing_gaps=is_running and reports.closing_gaps(access.proposal),
        late_conflicts=conflicts,
        gate_gaps=conflicts and late_conflicts.gaps_without_conflicted(award),
    )


@blueprint.post(f"{AWARD}/accept")
def accept(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.LEAD)

    def action() -> str:
        conditions.accept_conditions(actor(), number)
        return award_url(number)

    done = "You have accepted the conditions."
    return act(action, done, shown=lambda: _terms_facts(award_of(access.proposal)))


def _terms_facts(award: Award) -> Facts:
    return {
        "The award": money(award.amount, award.proposal.round.currency),
        "Conditions": terms_in_words(each.condition for each in award.obligations),
    }


@blueprint.post(f"{AWARD}/close")
def close(number: int) -> ResponseReturnValue:
    def action() -> str:
        reports.close_award(actor(), number)
        proposal = authorize(actor(), number, Right.DECIDE).proposal
        confirm(
            f"Close the award of {proposal.reference}, “{proposal.title}”?",
            "No more reports can be asked for or filed. A last payment can still be released.",
            "Close the award",
        )
        return award_url(number)

    return act(action, done="The award is closed.")


@blueprint.route(f"{AWARD}/conflicts/<int:conflict_id>", methods=BOTH)
def confirm_go(number: int, conflict_id: int) -> ResponseReturnValue:
    form = ReasonForm()

    def action() -> str:
        late_conflicts.confirm_go(actor(), number, conflict_id, form.reason.data)
        return award_url(number)

    return ask(
        authorize(actor(), number, Right.DECIDE),
        form,
        action,
        title="Confirm that the go stands",
        explanation="The gate is checked again without this person's work. If it holds, and you "
        "are satisfied that they did not sway the others, payments can go on.",
        button="Confirm the go",
        done="The go is confirmed.",
    )
