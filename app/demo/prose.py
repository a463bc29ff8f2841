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


@dataclass(frozen=True)
class Study:
    """One with no model and no data set, whose evidence is rightly waived."""

    title: str
    abstract: str
    topic: Topic


_STUDIES = (
    (
        "Who is owed a bus? Fairness in rural transport",
        "Councils cut the routes with the fewest passengers, who are often those with no other way "
        "to travel. We will set out what a village can fairly claim, and draft a test for cuts.",
    ),
    (
        "A right to be warned before an eviction",
        "Three legal systems give tenants very different notice. We will compare their statutes "
        "and leading cases, and propose a model clause.",
    ),
    (
        "Who pays when a crop must be burned?",
        "Quarantine saves a region's harvest at one farmer's cost. We will trace how the law has "
        "shared that cost since 1900, and argue for a rule that rewards early reporting.",
    ),
    (
        "Free school meals without the stigma",
        "A benefit that marks a child out often goes unclaimed. We will review the arguments for "
        "universal and targeted meals, and write guidance for head teachers.",
    ),
    (
        "The ethics of the waiting room",
        "Triage rules say who is seen first, and seldom why. We will draw out the principles "
        "behind five national guidelines, and show where they conflict.",
    ),
    (
        "When a coast is given up to the sea",
        "Some defences will not be rebuilt. We will ask what is owed to those who must move.",
    ),
    (
        "Sign language in the lecture hall",
        "Universities are replacing interpreters with captions. We will examine whether that meets "
        "their legal duty, and advise them on where they can save.",
    ),
    (
        "The law of the warehouse shift",
        "Agency workers may learn of a shift an hour before it starts. We will compare fair "
        "scheduling laws, and set out which would suit this country.",
    ),
    (
        "What makes a small loan fair?",
        "A cap on interest protects some borrowers and shuts others out. We will weigh the "
        "arguments on both sides, from the economics of small loans, for those who regulate them.",
    ),
    (
        "Who watches the council when the paper closes?",
        "Many towns no longer have a reporter. We will assess five ways of paying for local news, "
        "by how well each keeps it independent of those it reports on.",
    ),
)
STUDIES = tuple(Study(*words, topic) for words, topic in zip(_STUDIES, TOPICS, strict=True))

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
