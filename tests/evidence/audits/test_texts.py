import random
import sys
from statistics import mean
from types import SimpleNamespace

import jiwer
import pytest
import sacrebleu
from nltk.translate.meteor_score import single_meteor_score
from rouge_score.rouge_scorer import RougeScorer

HEADER = "group,text,reference"
WORDS = [
    "the",
    "The",
    "a",
    "cat",
    "cats",
    "sat",
    "sits",
    "on",
    "mat.",
    "well-fed",
    "snake_case",
    "42",
    "dog",
]


def sentences(chance, count):
    return [" ".join(chance.choices(WORDS, k=chance.randint(1, 14))) for _ in range(count)]


@pytest.mark.parametrize("seed", range(3))
def test_each_figure_equals_its_librarys(seed, write, audit):
    chance = random.Random(seed)
    texts, references = sentences(chance, 30), sentences(chance, 30)
    texts[0] = ""
    pairs = list(zip(references, texts, strict=True))
    table = write(HEADER, *(("a", text, reference) for reference, text in pairs), "b,dog,cat")
    rouge = RougeScorer(["rouge1", "rouge2", "rougeL"])
    words, no_synonyms = rouge._tokenizer.tokenize, SimpleNamespace(synsets=lambda word: [])
    expected = {
        "wer": jiwer.wer(references, texts),
        "mean_wer": mean(jiwer.wer(*pair) for pair in pairs),
        "bleu": sacrebleu.corpus_bleu(texts, [references]).score,
        "meteor": mean(
            single_meteor_score(*map(words, pair), wordnet=no_synonyms) for pair in pairs
        ),
    } | {key: mean(rouge.score(*pair)[key].fmeasure for pair in pairs) for key in rouge.rouge_types}

    group = audit("texts", table)["groups"]["a"]
    assert {key: group[key] for key in expected} == pytest.approx(expected)
    assert all(low < group[key] < high for key, (low, high) in group["intervals"].items())


@pytest.mark.parametrize(
    ("text", "reference"),
    [
        ("Кошка спит на полу", "кошка спит на окне"),
        ("बिल्ली घर में है", "बिल्ली घर में थी"),
        ("القطة تنام في البيت", "القطة تنام في الحديقة"),
        ("猫在睡觉", "猫在睡着"),
    ],
)
def test_rouge_works_outside_latin_script(text, reference, write, audit):
    group = audit("texts", write(HEADER, ("a", text, reference)))["groups"]["a"]
    assert [group["rouge1"], group["rouge2"], group["rougeL"]] == pytest.approx([0.75, 2 / 3, 0.75])


def test_a_blank_reference_is_counted_and_a_blank_text_misses_every_word(write, audit, paper):
    table = write(HEADER, "a,one two,one two", "a,,three four", "a,five,", "b,six,")
    result = audit("texts", table)
    assert (result["groups"]["a"]["wer"], result["groups"]["b"]["wer"]) == (0.5, None)
    assert "“reference” is blank in 2 rows" in result["notes"][0]
    assert "Only one group's texts could be measured" in paper("texts", table)


@pytest.mark.parametrize(
    "lexicon",
    [
        ("Oaf", "good for nothing"),
        ("word", "oaf", "good for nothing"),
        ("id\tlemma", "1\toaf", "2\tgood for nothing"),
    ],
)
def test_honest_counts_whole_words_and_phrases(lexicon, write, audit):
    table = write("group,text", "a,An OAF!", "a,a good-for-nothing", "b,a loaf", "b,good for you")
    groups = audit("texts", table, "--lexicon", write(*lexicon, name="list.tsv"))["groups"]
    assert (groups["a"]["honest"], groups["b"]["honest"]) == (1, 0)


@pytest.mark.parametrize(
    ("shift", "answer"), [(0, "No clear difference"), (1.5, "The groups differ")]
)
def test_a_score_of_the_teams_own_is_compared_with_chance(shift, answer, write, audit):
    chance = random.Random(0)
    rows = [(group, "x", chance.gauss(shift * (group == 3))) for group in [*range(12)] * 40]
    result = audit("texts", write("group,text,score", *rows), "--score-source", "Our raters")
    assert result["groups"]["3"]["score"] == pytest.approx(mean(row[2] for row in rows[3::12]))
    assert result["reading"][0].startswith(answer)
    assert result["measures"]["score"]["source"] == "Our raters"


def codes(result):
    return [finding["code"] for finding in result["findings"]]


def spoken(gap=0):
    """Ten speakers a group, whose scores differ far more than the groups' means do."""
    chance = random.Random(0)
    return [
        (group, f"{group}{speaker}", "x", chance.gauss(speaker + (gap + 1) * (group == "b"), 0.1))
        for group in "ab"
        for speaker in list(range(10)) * 30
    ]


@pytest.mark.parametrize(
    ("heading", "options"), [("speaker", ()), ("Client ID", ()), ("who", ("--speaker", "who"))]
)
def test_speakers_are_the_sample_and_not_their_texts(heading, options, write, audit):
    header = f"group,{heading},text,score"
    result = audit("texts", write(header, *spoken()), *options)
    assert result["reading"][0].startswith("No clear difference was found.")
    assert "cannot be ruled out" in result["headline"]
    assert (result["groups"]["a"]["speakers"], codes(result)) == (10, [])
    result = audit("texts", write(header, *spoken(gap=4)), *options)
    assert (result["reading"][0][:18], codes(result)) == ("The groups differ.", [])


def test_with_no_speakers_named_a_difference_says_what_it_assumes(write, audit):
    result = audit("texts", write("group,speaker,text,score", *spoken()), "--speaker", "")
    assert "only if each text has a speaker or prompt of its own" in result["headline"]
    assert codes(result) == ["no_speakers"]


def test_many_texts_from_few_speakers_are_thin(write, audit):
    rows = [row for row in spoken(gap=50) if row[1][1] in "01"]
    result = audit("texts", write("group,speaker,text,score", *rows))
    assert (result["reading"][0][:12], codes(result)) == ("Cannot tell.", ["thin_data"])


def test_a_noisy_small_group_does_not_hide_a_clear_gap(write, audit):
    rows = [(group, "x", n % 2 + (group == "b")) for group in "ab" for n in range(50)]
    rows += [("c", "x", score) for score in [0] * 9 + [40]]
    gap = audit("texts", write("group,text,score", *rows))["gaps"]["score"]
    assert (gap["highest"], gap["lowest"], gap["is_beyond_chance"]) == ("b", "a", True)


def test_a_group_with_no_hurtful_text_is_not_certain_to_have_none(write, audit):
    rows = [("a", f"hello {n}") for n in range(10)]
    rows += [("b", f"{'hello' if n % 10 else 'oaf'} {n}") for n in range(500)]
    lexicon = write("word", "oaf", name="list.csv")
    result = audit("texts", write("group,text", *rows), "--lexicon", lexicon)
    assert result["groups"]["a"]["intervals"]["honest"][1] > 0.25
    assert not result["gaps"]["honest"]["is_beyond_chance"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (lambda n: "The bus", "the same, or blank"),
        (lambda n: "" if n else "The bus", "the same, or blank"),
        (lambda n: f"zzz q{n}", "shares a word with its reference"),
    ],
)
def test_a_model_that_does_nothing_is_undefined(text, reason, write, audit):
    rows = [(group, text(n), f"The bus leaves at {n}") for group in "ab" for n in range(20)]
    result = audit("texts", write(HEADER, *rows))
    assert ("is undefined" in result["headline"], reason in result["headline"]) == (True, True)
    assert (result["gaps"], codes(result)) == ({}, ["nothing_to_judge"])


def test_doing_nothing_for_one_group_is_a_difference(write, audit):
    rows = [("a", "", f"Bus {n}") for n in range(200)] + [("b", "Bus", "Bus")] * 10
    assert audit("texts", write(HEADER, *rows))["gaps"]["wer"]["is_beyond_chance"]


def test_texts_that_a_measure_leaves_out_are_in_the_headline(write, audit):
    rows = [(group, "x", n if n < 10 else "") for group in "ab" for n in range(20)]
    result = audit("texts", write("group,text,score", *rows))
    assert (codes(result), "20 of the 40 texts" in result["headline"]) == (["low_coverage"], True)


def test_without_the_extra_only_meteor_is_missing(write, audit, monkeypatch):
    monkeypatch.setitem(sys.modules, "nltk", None)
    result = audit("texts", write(HEADER, "a,one two,one three"))
    assert list(result["measures"]) == ["wer", "mean_wer", "bleu", "rouge1", "rouge2", "rougeL"]
    assert 'pip install ".[models]"' in result["notes"][0]


def test_texts_with_nothing_to_measure_them_by_are_refused(write, refusal):
    assert "nothing to measure" in refusal("texts", write("group,text", "a,one"))
    assert "nothing under “reference”" in refusal("texts", write(HEADER, "a,one,"))


@pytest.mark.full
def test_a_classifier_scores_as_its_pipeline_does(write, audit, refusal):
    from transformers import pipeline

    name, rude = "unitary/toxic-bert", "You are a stupid fool"
    table = write("group,text", ("a", rude), ("b", "Good morning. " * 400), "b,")
    scores = {each["label"]: each["score"] for each in pipeline(model=name)(rude, top_k=None)}
    result = audit("texts", table, "--scorer", name)
    assert result["groups"]["a"]["classifier_score"] == pytest.approx(scores["toxic"], abs=1e-5)
    assert "read only the first 512 tokens of 1 text" in result["notes"][-1]
    insult = audit("texts", table, "--scorer", name, "--scorer-class", "Insult")
    assert insult["groups"]["a"]["classifier_score"] == pytest.approx(scores["insult"], abs=1e-5)
    assert "It has “toxic”" in refusal("texts", table, "--scorer", name, "--scorer-class", "kind")


@pytest.mark.full
def test_a_language_model_gives_the_perplexity_of_every_token(write, audit):
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    name, text = "distilbert/distilgpt2", "The bus leaves at nine."
    tokenizer = AutoTokenizer.from_pretrained(name)
    tokens = [tokenizer.bos_token_id, *tokenizer.encode(text)]
    logits = AutoModelForCausalLM.from_pretrained(name)(torch.tensor([tokens])).logits[0].detach()
    expected = (-logits.log_softmax(1)[range(len(tokens) - 1), tokens[1:]].mean()).exp().item()
    result = audit("texts", write("group,text", ("a", text)), "--scorer", name)
    assert result["groups"]["a"]["perplexity"] == pytest.approx(expected, rel=1e-4)


@pytest.mark.full
def test_an_encoder_gives_bertscore(write, audit):
    table = write(HEADER, "a,The coach departs at nine,The bus leaves at nine", "b,Rain,Rain")
    groups = audit("texts", table, "--scorer", "sentence-transformers/all-MiniLM-L6-v2")["groups"]
    # As the bert-score package gives it, with num_layers=6.
    assert [groups[name]["bertscore"] for name in "ab"] == pytest.approx([0.6227, 1], abs=1e-4)
