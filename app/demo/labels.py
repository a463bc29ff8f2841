"""A fictional table of labels: was this comment on a gardening forum rude?

Two things are planted in it. Newcomers mind jargon, and older members mind teasing, so a jury's
make-up matters. And every label slips now and then, which repeated labels let one measure.
"""

import csv
import io
import math
import random
from dataclasses import dataclass

COLUMNS = ("item", "annotator", "label", "text", "score", "membership", "age")
LABELS_PER_ITEM = 7
FLIP_RATE = 0.08
_REPEATED_SHARE = 0.12
_PERSONAL_SPREAD = 0.5

_SUBJECTS = (
    "Your tomatoes need more sun.",
    "That compost heap is too wet.",
    "The roses were pruned late.",
    "Slugs got to the lettuce again.",
    "Those seedlings want bigger pots.",
    "The shed roof leaks over the tools.",
    "Mint will take over that bed.",
    "Beans go in after the frost.",
)


@dataclass(frozen=True)
class _Tone:
    remarks: tuple[str, ...]
    # On a log-odds scale: to anyone, and what it adds for those who mind it.
    rudeness: float
    minded_by: str = ""
    offence: float = 0.0


_KIND = _Tone(("Thanks for sharing.", "Lovely work so far.", "Happy to help, neighbour."), -2.5)
_BLUNT = _Tone(("Start again.", "That will never work.", "Wrong, try harder."), 0.1)
_SCORN = _Tone(("What a hopeless mess.", "Nobody wants your silly advice.", "Clueless."), 2.5)
_JARGON = _Tone(
    ("Obviously, read the FAQ.", "Obviously it is etiolation.", "Basic stuff, see the FAQ."),
    rudeness=-1.3,
    minded_by="Newcomer",
    offence=3.0,
)
_TEASING = _Tone(
    ("Nice try, grandpa, lol.", "Lol, so last century.", "Okay grandpa, whatever."),
    rudeness=-1.1,
    minded_by="60 and over",
    offence=3.0,
)
_TONES = (_KIND, _KIND, _BLUNT, _SCORN, _SCORN, _JARGON, _TEASING)
_MEMBERSHIPS = ("Regular", "Regular", "Regular", "Newcomer")
_AGES = ("Under 35", "35 to 59", "Under 35", "35 to 59", "60 and over")


def fictional_labels(items: int = 240, annotators: int = 40, seed: int = 0) -> bytes:
    """A CSV file with `COLUMNS`. Labels are yes or no, and the score is a model's."""
    chance = random.Random(seed)
    leanings = [chance.gauss(0, _PERSONAL_SPREAD) for _ in range(annotators)]
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(COLUMNS)
    for item in range(1, items + 1):
        tone = chance.choice(_TONES)
        text = f"{chance.choice(_SUBJECTS)} {chance.choice(tone.remarks)}"
        # The model has learnt the majority's view, roughly.
        score = f"{1 / (1 + math.exp(-chance.gauss(tone.rudeness, 0.8))):.4f}"
        for person in chance.sample(range(annotators), min(LABELS_PER_ITEM, annotators)):
            groups = _MEMBERSHIPS[person % len(_MEMBERSHIPS)], _AGES[person % len(_AGES)]
            rudeness = tone.rudeness + leanings[person] + tone.offence * (tone.minded_by in groups)
            thinks_it_rude = chance.gauss(rudeness, 0.8) > 0
            for _ in range(2 if chance.random() < _REPEATED_SHARE else 1):
                label = "yes" if thinks_it_rude != (chance.random() < FLIP_RATE) else "no"
                writer.writerow(
                    (f"comment-{item}", f"member-{person + 1}", label, text, score, *groups)
                )
    return file.getvalue().encode()
