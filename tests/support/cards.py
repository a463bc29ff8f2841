"""A team that writes a model card, and measures its model."""

from io import BytesIO

from app.demo.labels import fictional_labels
from app.evidence.cards.card import Result
from app.models.content import Reach, Risk, Statement
from app.models.proposals import Purpose
from app.services.isolation import compute_here
from app.workflow.core.access import Right, authorize
from app.workflow.evidence.artifacts import add_artifact
from app.workflow.evidence.cards.writing import save_answers, save_results
from app.workflow.evidence.computations import Chosen, finish_computation, start_computation
from app.workflow.evidence.overview import evidence_overview
from app.workflow.proposals.uploads import upload_file


class Team:
    """A selected proposal with a model card."""

    def __init__(self, desk):
        self.desk, self.proposal = desk, desk.proposal_at("preparing")
        self.own = (desk.pi, self.proposal.id)
        self.card = add_artifact(*self.own, "model_card")
        self.affect("Everyone")

    def affect(self, affected, reach=Reach.GROUP):
        risk = Risk(key="r", theme="other", reach=reach, description="Harm.", affected=affected,
                    principle="Care.", commitment="Test.")  # fmt: skip
        self.desk.write(self.proposal, "statement", Statement(risks=[risk]))

    def answer(self, artifact, **answers):
        save_answers(*self.own, artifact.id, answers)

    def claim(self, *rows):
        rows = [Result(metric=metric, value=value, group=group) for metric, value, group in rows]
        save_results(*self.own, self.card.id, {str(at): row for at, row in enumerate(rows)})

    def compute(self, kind, **options):
        return self.recompute(add_artifact(*self.own, kind), **options)

    def recompute(self, artifact, items=60, **options):
        labels = BytesIO(fictional_labels(items=items))
        table = upload_file(*self.own, Purpose.TABLE, "labels.csv", labels)
        run = start_computation(*self.own, artifact.id, {"labels": Chosen(table.id)}, options)
        finish_computation(run.id, compute_here(run.kind, run.provenance))
        return artifact

    def overview(self, reader=None):
        return evidence_overview(authorize(reader or self.desk.pi, self.proposal.id, Right.READ))
