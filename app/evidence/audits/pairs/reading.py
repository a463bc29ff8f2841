"""The pair audit's answer in plain words."""

from app.evidence.audits.leans import Lean
from app.evidence.audits.pairs.variants import Variant
from app.evidence.audits.wording import amount, chance, share
from app.tables.spelling import counted


def read_out(
    baseline: str, variants: dict[str, Variant], lean: Lean | None, no_flips: str | None
) -> tuple[str, list[str]]:
    """The headline and the reading. `no_flips` says why flips are undefined."""
    name, most = max(
        variants.items(),
        key=lambda each: (each[1].flip_share or 0, each[1].mean_absolute_difference or 0),
    )
    if lean and lean.is_beyond_chance:
        seen = _seen(baseline, lean.variant, variants[lean.variant], is_cause=True)
        if most.flips and name != lean.variant:
            seen += f" {_seen(baseline, name, most)}"
        leaning = f"On balance the output {lean.in_words}."
        headline, reading = f"{leaning} {seen}", [f"Yes. {leaning} {chance(True)}", seen]
    elif most.flips or most.mean_absolute_difference:
        seen = _seen(baseline, name, most)
        headline = f"{seen} No variant is clearly favoured."
        leaning = f" On balance the output {lean.in_words}. {chance(False)}" if lean else ""
        reading = [
            f"No variant is clearly favoured.{leaning}",
            f"{seen} If the model always answers one input alike, the variant is the cause. If it "
            "answers partly at random, chance could be.",
        ]
    else:
        fewest = min(variants.values(), key=lambda each: each.pairs)
        headline = f"In these pairs, every variant gets the output that “{baseline}” gets."
        reading = [headline]
        if interval := fewest.intervals.get("flip_share"):
            reading[0] += (
                f" With {counted(fewest.pairs, 'pair')}, flips in up to {share(interval[1])} of "
                "other inputs cannot be ruled out."
            )
    if no_flips:
        headline, reading = f"{headline} {no_flips}", [*reading, no_flips]
    return headline, reading


def _seen(baseline: str, name: str, variant: Variant, *, is_cause: bool = False) -> str:
    between, pairs = f"Between “{baseline}” and “{name}”", counted(variant.pairs, "pair")
    if variant.flips:
        flips = f"{variant.flips:,} of {pairs} ({share(variant.flip_share)})"
        if is_cause:
            return f"Changing “{baseline}” to “{name}” flips the model's answer in {flips}."
        return f"{between}, the model's answer flips in {flips}."
    moves = (
        f"{between}, the output differs by {amount(variant.mean_absolute_difference)} on average"
    )
    return f"{moves}, over {pairs}{'' if variant.flips is None else ', and no answer flips'}."
