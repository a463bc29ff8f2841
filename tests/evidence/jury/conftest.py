import csv
import json
import random

import pytest

from app.demo.labels import fictional_labels

_FILLER = ["the", "a", "we", "saw", "near", "old", "new", "big", "town", "road", "day", "hall"]
_TOPICS = ("praise", "insult", "hunting", "cycling")


def planted_rating(topic, region):
    """Everyone minds an insult. On average, hunting and cycling are minded just alike."""
    minded = {"insult", {"town": "hunting", "country": "cycling"}[region]}
    return 4.5 if topic in minded else 1.5


@pytest.fixture
def write_table(tmp_path):
    def write(rows, name="labels.csv"):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
        return tmp_path / name

    return write


@pytest.fixture
def simulate():
    """Rows from 40 fictional annotators, of whom 28 live in town and 12 in the country."""

    def rows(rating=planted_rating, items=160, noise=0.5, seed=0, annotators=40):
        chance = random.Random(seed)
        made = []
        for item in range(items):
            topic = _TOPICS[item % len(_TOPICS)]
            text = " ".join([*chance.sample(_FILLER, 4), topic])
            for person in chance.sample(range(annotators), min(annotators, 8)):
                region = "town" if person < 28 else "country"
                label = round(chance.gauss(rating(topic, region), noise))
                made.append(
                    {
                        "item": f"{topic}-{item}",
                        "annotator": f"person-{person}",
                        "label": min(max(label, 1), 5),
                        "text": text,
                        "region": region,
                        "hand": "left" if person % 4 == 0 else "right",
                        "topic": topic,
                    }
                )
        return made

    return rows


@pytest.fixture
def planted(simulate, write_table):
    return write_table(simulate())


@pytest.fixture
def forum(tmp_path):
    (tmp_path / "forum.csv").write_bytes(fictional_labels())
    return tmp_path / "forum.csv"


@pytest.fixture
def report_of(esr):
    def report(*arguments):
        result = esr("jury", *arguments, "--json")
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    return report
