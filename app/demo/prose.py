"""Invented names, titles and abstracts, to fill a round with any number of proposals."""

from dataclasses import dataclass
from random import Random


@dataclass(frozen=True)
class Topic:
    subject: str
    people: str
    records: str
    theme: str


TOPICS = (
    Topic("rural bus routes", "older passengers", "ticket records", "stakeholders"),
    Topic("eviction warnings", "tenants", "court filings", "group_harm"),
    Topic("crop disease", "smallholders", "field photographs", "representation"),
    Topic("school meals", "pupils", "canteen purchases", "privacy"),
    Topic("emergency triage", "patients", "nursing notes", "evaluation_bias"),
    Topic("flood defences", "coastal households", "tide gauges", "societal_harm"),
    Topic("sign language", "deaf students", "video recordings", "representation"),
    Topic("warehouse shifts", "agency workers", "scanner logs", "dual_use"),
    Topic("small loans", "market traders", "repayment histories", "model_bias"),
    Topic("local news", "commuters", "council minutes", "generated_content"),
)

_GIVEN_NAMES = (
    "Amara Bao Céline Dmitri Esi Farid Gudrun Hana Iker Jun Kavya Lucía Mateusz Noor Oisín"
)
_FAMILY_NAMES = "Abiodun Brandão Çelik Dvořák Eze Fujita Gill Halloran Iyer Jónsson Kowal Lindqvist"
_TITLES = (
    "What {records} can tell us about {subject}",
    "Rethinking {subject} with {people}",
    "A fairer way to plan {subject}",
    "Ten years of {subject}, as {people} lived them",
    "Listening to {people} about {subject}",
)
_SENTENCES = (
    "Decisions about {subject} are made with little evidence on how they affect {people}.",
    "We will gather {records} from {count} districts, and link them to interviews.",
    "Earlier studies of {subject} were small, and left out the {people} who are hardest to reach.",
    "A group of {count} {people} will help us to decide which outcomes matter.",
    "We will compare {count} approaches, and publish the results whether or not they work.",
    "The {records} stay with their owners, and only totals leave the site.",
    "The result will be a guide that anyone who plans {subject} can use within {count} weeks.",
)


def person_name(chance: Random) -> str:
    return f"{chance.choice(_GIVEN_NAMES.split())} {chance.choice(_FAMILY_NAMES.split())}"


def title_on(topic: Topic, chance: Random) -> str:
    return chance.choice(_TITLES).format(**vars(topic))


def abstract_on(topic: Topic, chance: Random, length: int = 400) -> str:
    text = ""
    while len(text) < length:
        for sentence in chance.sample(_SENTENCES, 4):
            text += sentence.format(**vars(topic), count=chance.randint(3, 12)) + " "
    return text[: text.index(". ", length - 2) + 1]
