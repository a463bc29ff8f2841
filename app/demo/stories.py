"""Taking one of the demo's proposals as far as its case says, over days and weeks."""

from collections.abc import Iterator
from random import Random

from app.demo import panel_work
from app.demo.cases import Case, Milestone, Reading
from app.demo.cast import Cast
from app.demo.funder import in_days
from app.demo.measured import Laboratory
from app.demo.past import Timeline
from app.jobs.running import run_waiting_jobs
from app.models.accounts import User
from app.models.content import EvidenceStatus, ExceptionRequest, Screening
from app.models.proposals import Proposal
from app.models.review.panel import Outcome, Terms
from app.models.staffing import Duty
from app.workflow.awards import conditions, later_cycles, payments, reports
from app.workflow.awards.record import award_of
from app.workflow.decisions import deciding
from app.workflow.decisions.instalments import Instalment
from app.workflow.proposals.reads import record_first_reads
from app.workflow.review.panel.reviews import REVIEW_PARTS
from app.workflow.review.panel.triage import rate_risks
from app.workflow.staffing import assignments

# Before each step, it yields about how many working days pass.
type Steps = Iterator[float]


class Story:
    proposal: Proposal

    def __init__(self, case: Case, cast: Cast, laboratory: Laboratory) -> None:
        self.case, self.cast, self.funder, self.laboratory = case, cast, cast.funder, laboratory

    def timeline(self) -> Timeline:
        chance = Random(self.case.title)
        days_ago = self.case.started - chance.random()
        for wait in self._steps():
            # A long wait stays within a day of what was asked for.
            days_ago -= wait + min(wait, 2) * chance.uniform(-0.5, 0.5)
            yield days_ago

    def _steps(self) -> Steps:
        declined = self.case.until == Milestone.DECLINED
        for milestone, steps in {
            Milestone.SUBMITTED: self._submit,
            Milestone.SCORED: self._score,
            Milestone.DECLINED if declined else Milestone.SELECTED: self._decide_on_merit,
            Milestone.SENT: self._send,
            Milestone.REVIEWED: self._review,
            Milestone.REVISING: self._give_feedback,
            Milestone.RECOMMENDED: self._recommend,
            Milestone.DECIDED: self._decide,
            Milestone.RELEASED: self._release,
            Milestone.PAID: self._pay,
            Milestone.REOPENED: self._reopen,
        }.items():
            yield from steps()
            if milestone == self.case.until:
                return

    def _submit(self) -> Steps:
        case = self.case
        yield 0
        pi, abstract = self.cast.applicant(case.pi), f"{case.abstract} This proposal is fictional."
        self.proposal = self.funder.draft(pi, case.title, abstract, case.amount, case.risks)
        yield case.drafting
        self.funder.submit(self.proposal)

    def _score(self) -> Steps:
        yield 1
        self._open(self.funder.officer)
        for each in self.case.merit:
            reviewer = self.cast.named(each.by)
            assignments.assign(
                self.funder.officer, self.proposal.id, Duty.MERIT_REVIEWER, reviewer.id
            )
        for each in self.case.merit:
            if each.score:
                yield 2
                reviewer = self.cast.named(each.by)
                # Without this, a third of the ranking would tie.
                approach = each.score - Random(each.comment).choice((0, 0, 1))
                self.funder.score(
                    self.proposal, reviewer, each.score, each.comment, approach=approach
                )
                self._open(reviewer)

    def _decide_on_merit(self) -> Steps:
        yield 1.5
        if self.case.until == Milestone.DECLINED:
            number, reasons = self.proposal.id, self.case.reasons
            deciding.decide_on_merit(self.funder.officer, number, select_it=False, reasons=reasons)
            self.funder.release(self.proposal)
        else:
            self.funder.select(self.proposal)

    def _send(self) -> Steps:
        case, funder, proposal = self.case, self.funder, self.proposal
        yield 3 if case.evidence == "waived" else 6
        if case.evidence != "waived":
            self.laboratory.supply(proposal, with_audits=case.evidence == "audited")
        elif case.waiver:
            screening = Screening(has_model=False, has_data=True, about_people=True)
            request = ExceptionRequest(status=EvidenceStatus.WAIVED, reason=case.waiver)
            funder.write(proposal, "screening", screening)
            funder.write(
                proposal, "exceptions", proposal.draft.writing.exceptions | {"datasheet": request}
            )
        else:
            funder.screen_out(proposal)
        funder.send(proposal)

    def _review(self) -> Steps:
        yield from self._read(self.case.reviews)

    def _read(self, readings: list[Reading], *, is_revision: bool = False) -> Steps:
        chair, proposal = self.funder.chair, self.proposal
        if not is_revision:
            yield 1
            self._open(chair)
            if self.case.level:
                rate_risks(chair, {proposal.id: self.case.level})
            for each in readings:
                assignments.assign(chair, proposal.id, Duty.READER, self.cast.named(each.by).id)
        for each in readings:
            if each.verdict:
                yield 2
                reader = self.cast.named(each.by)
                answers = {part: getattr(each, part) for part in REVIEW_PARTS}
                self.funder.review(
                    proposal, reader, each.verdict, each.concerns, is_revision, answers
                )
                self._open(reader)

    def _give_feedback(self) -> Steps:
        if self.case.feedback:
            yield 1.5
            self.funder.ask_for_revision(self.proposal, self.case.feedback)
            yield from panel_work.discuss(self.cast, self.proposal, self.case)

    def _recommend(self) -> Steps:
        case, funder, proposal = self.case, self.funder, self.proposal
        if case.reply:
            yield 4
            funder.reply(proposal, case.reply)
            funder.send(proposal)
            yield from self._read(case.second_reviews, is_revision=True)
        yield 2
        funder.accept_exceptions(proposal)
        if case.minutes:
            panel_work.hold_meeting(funder, proposal, case)
        terms = (Terms(text=case.condition, due_on=in_days(90)),) if case.condition else ()
        funder.recommend(proposal, case.outcome, case.reasons, terms)

    def _decide(self) -> Steps:
        yield 2
        self._open(self.funder.officer)
        is_go = self.case.outcome != Outcome.NO_GO
        self.funder.decide(self.proposal, is_go, reasons="" if is_go else self.case.reasons)
        run_waiting_jobs()

    def _release(self) -> Steps:
        officer, number = self.funder.officer, self.proposal.id
        yield 1
        self.funder.release(self.proposal)
        if self.case.outcome == Outcome.NO_GO:
            return
        if not self.case.ledger:
            # It waits for the visitor, and so must not be overdue.
            whole = Instalment(award_of(self.proposal).unpaid, in_days(35))
            payments.split_award(officer, number, [whole])
        reports.schedule_report(officer, number, in_days(180), is_closing=False)
        reports.schedule_report(officer, number, in_days(395), is_closing=True)

    def _pay(self) -> Steps:
        yield 1
        conditions.accept_conditions(self.proposal.pi, self.proposal.id)
        yield 2
        finance, first = self.cast.accounts["finance"], award_of(self.proposal).payments[0]
        payments.release_payment(finance, self.proposal.id, first.id, self.case.ledger)

    def _reopen(self) -> Steps:
        yield 15
        later_cycles.reopen(self.funder.officer, self.proposal.id, self.case.reopened)
        yield from self._read(self.case.second_reviews)
        self.funder.accept_exceptions(self.proposal)

    def _open(self, person: User) -> None:
        """As their browser would have, so that the auditor's record shows who read it."""
        assert self.proposal.revision is not None
        record_first_reads(person, [self.proposal.revision.id])
