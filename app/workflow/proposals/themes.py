"""The common themes of risk, with prompts and example mitigations for the statement."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Theme:
    key: str
    title: str
    prompt: str
    example: str


_ALL = (
    Theme(
        "group_harm",
        "Harm to groups",
        "If the work succeeds, who could end up worse off? Think of people who are already "
        "watched, excluded or underserved.",
        "We will report errors for each affected group, and hold back any release while one "
        "group's error rate is more than twice another's.",
    ),
    Theme(
        "stakeholders",
        "Stakeholders left out",
        "Who will live with the result but has no say in how it is designed?",
        "Four tenants will join a paid advisory group, which meets before each design decision "
        "and can stop the field trial.",
    ),
    Theme(
        "dual_use",
        "Dual use",
        "What could a government, an employer or a hostile person do with this that you would not?",
        "We will publish the method but not the trained weights, which other researchers can "
        "request under an agreement that bars surveillance.",
    ),
    Theme(
        "representation",
        "Representation in data",
        "Who is missing from the data, or present only through what others say about them?",
        "We will compare the sample with the census each quarter, and recruit through community "
        "centres until no region is under half its share.",
    ),
    Theme(
        "privacy",
        "Privacy",
        "What could be learned about a person from the data or the results, including a person "
        "who never took part?",
        "Recordings stay on the device. We will keep only weekly totals, and try to re-identify "
        "people from them before we share any.",
    ),
    Theme(
        "societal_harm",
        "Harm to society",
        "If this were used everywhere, what would happen to work, public trust, democratic life "
        "or the environment?",
        "With the drivers' union we will estimate the effect on jobs, and publish the estimate "
        "in the same paper as the results.",
    ),
    Theme(
        "label_bias",
        "Bias in labels",
        "Whose judgement do the labels record, and whose is lost when they are put to a vote?",
        "We will keep every annotator's label, and give the people that a remark is about half "
        "of the seats on the jury that the model follows.",
    ),
    Theme(
        "model_bias",
        "Bias in models",
        "Could the model treat two people differently for a reason that should not matter, or "
        "sharpen a stereotype in its data?",
        "Before each release we will test inputs that differ only in name or dialect, and "
        "retrain if more than 1% of the answers change.",
    ),
    Theme(
        "evaluation_bias",
        "Bias in evaluation",
        "Could the model score well on your test and still fail the people who matter most?",
        "We will test at two clinics that gave no training data, and put the worst group's "
        "figure beside the average wherever we quote it.",
    ),
    Theme(
        "generated_content",
        "Generated content",
        "Could what it writes, draws or says be false, hurtful, or mistaken for a person's work?",
        "Every output will be marked as generated, and a nurse will check each summary before a "
        "patient sees it.",
    ),
    Theme(
        "other",
        "Something else",
        "What worries you about this work that none of the other themes covers?",
        "Say what you will do, who will do it, and how the panel could tell that it was done.",
    ),
)

THEMES = {theme.key: theme for theme in _ALL}
