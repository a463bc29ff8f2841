"""The team's copy of a card. Each answer has a version, so that people can write side by side."""

from collections.abc import Iterable
from dataclasses import dataclass

from app.errors import NotFound
from app.evidence.cards import CARDS
from app.evidence.cards.card import ProposalCard
from app.evidence.cards.progress import progress_of
from app.models.accounts import User
from app.models.evidence import Artifact
from app.workflow.access import Access, Right, authorize
from app.workflow.artifacts.evidence import artifact_of, restate

# The table of results is versioned as one more answer.
TABLE = "table"


@dataclass
class WorkingCopy:
    access: Access
    artifact: Artifact
    card: ProposalCard

    def version_of(self, keys: Iterable[str]) -> int:
        """The artifact's version when the last of these answers changed."""
        versions: dict[str, int] = self.artifact.workings.get("versions", {})
        return max((versions.get(key, 1) for key in keys), default=1)

    def page_that_wrote(self, key: str) -> str | None:
        page: str | None = self.artifact.workings.get("pages", {}).get(key)
        return page

    def store(self, card: ProposalCard, page: str = "") -> None:
        before, artifact = self.card, self.artifact
        changed = [key for key in card.form.questions if card.answer(key) != before.answer(key)]
        changed += [TABLE] if card.results != before.results else []
        artifact.version += 1
        artifact.workings = {
            name: artifact.workings.get(name, {}) | dict.fromkeys(changed, value)
            for name, value in (("versions", artifact.version), ("pages", page))
        }
        rows = set(card.results)
        measured = [row for row in card.measured if row in rows]
        self.card = card.model_copy(update={"measured": measured})
        artifact.content = self.card.model_dump(mode="json", exclude_defaults=True)
        progress = progress_of(card)
        restate(artifact, supplied=progress.is_complete, summary=progress.summary)


def open_card(actor: User, number: int, artifact_id: int) -> WorkingCopy:
    access = authorize(actor, number, Right.EDIT)
    artifact = artifact_of(access, artifact_id)
    if artifact.kind not in CARDS:
        raise NotFound
    card = ProposalCard.model_validate({**artifact.content, "kind": artifact.kind})
    return WorkingCopy(access, artifact, card)
