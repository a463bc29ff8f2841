"""What labelling and survey tools call their columns."""

import re
from collections.abc import Sequence

# The likeliest first. They include those of Mechanical Turk, Prolific, Label Studio and Qualtrics.
_BY_ROLE = {
    "item": "itemid instanceid exampleid taskid hitid unitid sampleid commentid textid postid "
    "tweetid imageid documentid docid questionid stimulusid stimulus instance example task id",
    "annotator": "annotatorid workerid raterid participantid prolificpid prolificid coderid "
    "labelerid labellerid respondentid userid completedby rater worker coder participant labeler "
    "labeller judge respondent responseid user id",
    "label": "rating annotation answer response judgement judgment choice choices vote class "
    "category sentiment",
    "score": "modelscore probability prob confidence predictedprobability yscore yprob",
    "predicted": "prediction predictedlabel predictedclass predlabel predclass pred ypred",
    "truth": "groundtruth gold goldlabel truelabel ytrue actual outcome target label",
    "text": "comment commenttext sentence content tweet post utterance body message",
    "group": "gender sex race ethnicity ethnicitysimplified agegroup age nationality religion "
    "education",
}
# Where Mechanical Turk says whether the requester approved or rejected a worker's answers.
ASSIGNMENT_STATUS = "AssignmentStatus"
# Columns in which survey tools describe a response.
_ABOUT_A_RESPONSE = (
    "timestamp startdate enddate recordeddate status progress finished durationinseconds duration "
    "ipaddress locationlatitude locationlongitude distributionchannel userlanguage consent "
    "externalreference recipientemail email studyid sessionid attentioncheck round notes"
)
_ABOUT_A_ROW = frozenset(" ".join([*_BY_ROLE, *_BY_ROLE.values(), _ABOUT_A_RESPONSE]).split())
_RIGHT_ANSWERS = re.compile(
    r"(is|answer|label)?(correct|right|gold(en)?|(ground)?truth|true(?=.)|key|solution|expected"
    r"|reference|majority|consensus|adjudicated|aggregated?|final|mean|average|median)"
    r"(standard|answer|label|response|class|rating|vote|value|key)*s?"
)
_TALLY = re.compile(
    r"\b(total|votes|counts?|share|percent|raters|annotators)\b|^n(um)? \D"
    r"|^(yes|positive|negative|neutral|agree|disagree|toxic|offensive)$"
)
# Mechanical Turk puts these before the requester's own names.
_PREFIX = re.compile(r"^(input|answer)\.", re.IGNORECASE)


def likeness(column: str, role: str, synonyms: Sequence[str] = ()) -> float:
    """How strongly a column's name suggests a role, from 0 to 1."""
    usual = [_bare(role), *map(_bare, synonyms), *_BY_ROLE.get(role, "").split()]
    name = _bare(_PREFIX.sub("", column))
    if name == "id" and name != role and name in usual:
        return 0.2
    if name in usual:
        return 1 - usual.index(name) / (2 * len(usual))
    if role == "label" and column.casefold().startswith("answer."):
        return 0.4
    # Such as toxicity_score.
    is_qualified = re.fullmatch(rf"[a-z]+[ _.]{re.escape(role)}", column.casefold())
    return 0.3 if is_qualified and role in ("score", "label", "text") else 0.0


def describes_a_row(column: str) -> bool:
    return _bare(column) in _ABOUT_A_ROW


def names_right_answers(column: str) -> bool:
    """Or any other answer that is no one person's, such as the majority's."""
    return bool(_RIGHT_ANSWERS.fullmatch(_bare(column)))


def names_a_tally(column: str) -> bool:
    return bool(_TALLY.search(column.casefold().replace("_", " ")))


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
