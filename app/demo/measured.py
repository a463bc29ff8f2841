"""The demo's evidence, really computed from generated data."""

from io import BytesIO

from sqlalchemy import select

from app.demo.audits import supply_audits
from app.demo.cards import supply_card
from app.demo.funder import Funder
from app.demo.labels import fictional_labels
from app.models.content import Screening
from app.models.evidence import Computation, ComputationState
from app.models.proposals import Proposal, Purpose
from app.services.database import db
from app.services.isolation import Finished, compute_here
from app.workflow.evidence.artifacts import add_artifact, share_texts
from app.workflow.evidence.cards.reports import link_report
from app.workflow.evidence.computations import Chosen, finish_computation, start_computation
from app.workflow.proposals.uploads import upload_file

_OPTIONS = {"group": ["membership", "age"], "outcome": "hostile"}
_JURY = {
    **_OPTIONS,
    "seats": [
        {
            "attributes": {"membership": "Newcomer"},
            "seats": 7,
            "reason": "Hostile replies drive newcomers away, and they did little of the labelling.",
        },
        {
            "attributes": {"membership": "Regular"},
            "seats": 5,
            "reason": "They know the forum's jokes, and must live with what it removes.",
        },
    ],
    "chosen_by": "The team, with the forum's moderators.",
    "consulted": "Twelve members who joined in the past year.",
}


class Laboratory:
    """Supplies proposals with evidence. The same inputs are computed only once."""

    def __init__(self, funder: Funder) -> None:
        self._funder = funder
        self._labels = fictional_labels()
        self._computed: dict[str, Finished] = {}

    def supply(self, proposal: Proposal, *, with_audits: bool = False) -> None:
        pi, number = proposal.pi, proposal.id
        answers = dict.fromkeys(Screening.model_fields, True) | {"generates_content": False}
        self._funder.write(proposal, "screening", Screening(**answers))
        card = supply_card(pi, number, "model_card")
        supply_card(pi, number, "datasheet")
        table = upload_file(pi, number, Purpose.TABLE, "labels.csv", BytesIO(self._labels))
        jury, report = (add_artifact(pi, number, kind) for kind in ("jury", "metric_report"))
        for artifact, options in ((jury, _JURY), (report, _OPTIONS)):
            start_computation(pi, number, artifact.id, {"labels": Chosen(table.id)}, options)
        if with_audits:
            supply_audits(pi, number)
        self._compute()
        link_report(pi, number, card.id, report.id)
        share_texts(pi, number, jury.id, None, is_shared=True)

    def _compute(self) -> None:
        queued = select(Computation).filter_by(state=ComputationState.QUEUED)
        for computation in db.session.scalars(queued).all():
            inputs = computation.kind + computation.provenance.model_dump_json()
            if inputs not in self._computed:
                self._computed[inputs] = compute_here(computation.kind, computation.provenance)
            finish_computation(computation.id, self._computed[inputs])
