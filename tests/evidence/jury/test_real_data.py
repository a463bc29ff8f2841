import io
from hashlib import sha256

import numpy as np
import polars as pl
import pytest

from tests.support.juries import studied

pytestmark = pytest.mark.full

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
POPQUORN = (
    *("--item", "instance_id", "--annotator", "user_id", "--label", "offensiveness"),
    *("--group", "race", "--group", "gender", "--group", "age"),
)


COLUMNS = "instance_id", "user_id", "offensiveness"
# Options, columns, positive labels, and the highest MAE and RMSE without and with the encoder.
HELD_OUT = {
    "popquorn": (POPQUORN, COLUMNS, (), (0.80, 1.08), (0.76, 1.035)),
    "popquorn in two classes": (POPQUORN, COLUMNS, (3, 4, 5), (0.305, 0.40), (0.295, 0.39)),
    "convabuse": ((), ("item", "annotator", "label"), (-1, -2, -3), (0.125, 0.255), (0.115, 0.25)),
}


@pytest.mark.parametrize("encoder", [(), ("--encoder", ENCODER)], ids=["plain", "encoder"])
@pytest.mark.parametrize("name", HELD_OUT)
def test_errors_on_items_that_were_held_out(esr, reference_data, tmp_path, name, encoder):
    options, (item, annotator, label), positive, *bounds = HELD_OUT[name]
    labels = pl.read_csv(reference_data / name.split()[0] / "labels.csv", infer_schema=False)
    labels = labels.drop_nulls("text")
    is_held = pl.Series(int(sha256(id_.encode()).hexdigest(), 16) % 5 == 0 for id_ in labels[item])
    labels.filter(~is_held).write_csv(tmp_path / "seen.csv")
    labels.filter(is_held).select(annotator, "text").write_csv(tmp_path / "held.csv")
    options = *options, *encoder, *(f"--positive={each}" for each in positive)
    result = esr("jury", tmp_path / "seen.csv", *options, "--predict", tmp_path / "held.csv")
    predicted = pl.read_csv(io.StringIO(result.stdout))
    given = labels.filter(is_held)[label].cast(float)
    given = given.is_in(list(map(float, positive))).cast(float) if positive else given
    misses = predicted["prediction"] - given
    # ConvAbuse has a few texts that are keys struck at random.
    assert misses.null_count() <= (0.01 * len(misses) if name == "convabuse" else 0)
    assert given.is_between(predicted["prediction_low"], predicted["prediction_high"]).mean() > 0.93
    mae, rmse = misses.abs().mean(), (misses**2).mean() ** 0.5
    print(name, *encoder, f"MAE {mae:.4f}, RMSE {rmse:.4f}, {misses.count()} labels")
    highest_mae, highest_rmse = bounds[bool(encoder)]
    assert mae <= highest_mae
    assert rmse <= highest_rmse


def test_the_implicit_jury_of_popquorn(report_of, reference_data):
    report = report_of(reference_data / "popquorn" / "labels.csv", *POPQUORN)
    assert report["findings"] == []
    implicit = report["implicit_jury"]
    races = [implicit["race"][name] for name in ("White", "Black or African American", "Asian")]
    assert races == pytest.approx([0.7527, 0.1279, 0.0733], abs=1e-4)
    assert implicit["gender"]["Woman"] == pytest.approx(0.5003, abs=1e-4)


def test_bands_hold_what_popquorns_annotators_made_of_unseen_texts(reference_data, tmp_path):
    labels = pl.read_csv(reference_data / "popquorn" / "labels.csv")
    is_held = pl.Series(
        int(sha256(str(id_).encode()).hexdigest(), 16) % 5 == 0 for id_ in labels["instance_id"]
    )
    labels.filter(~is_held).write_csv(tmp_path / "seen.csv")
    options = dict(zip(("item", "annotator", "label"), COLUMNS, strict=True))
    # An item has about nine annotators, who are its real jury.
    _, simulation = studied(tmp_path / "seen.csv", **options, group=["race"], seats=["anyone:9"])
    texts, votes = labels.filter(is_held).group_by("text").agg(pl.mean("offensiveness"))
    heard = [
        (simulation.verdict_on_text(text, None).chosen, vote)
        for text, vote in zip(texts, votes, strict=True)
    ]
    held = np.mean([each.low <= vote + 1e-9 and vote - 1e-9 <= each.high for each, vote in heard])
    wrong = [each.is_above != (vote >= 3) for each, vote in heard if not each.is_close]
    print(
        f"{len(heard)} texts, {held:.1%} in the band; {sum(wrong)} of {len(wrong)} verdicts wrong"
    )
    assert 0.92 < held < 0.99
    assert np.mean(wrong) < 0.05
    for text in (
        "Ты полный идиот.",
        "Tu es vraiment un imbécile et tout le monde le sait.",
        "zzz qqq",
    ):
        assert simulation.verdict_on_text(text, None).chosen is None


def test_two_classes_from_eight_annotators(report_of, reference_data):
    positive = [f"--positive={label}" for label in (-1, -2, -3)]
    report = report_of(reference_data / "convabuse" / "labels.csv", *positive)
    assert report["findings"] == []
    model = report["model"]
    print(
        {name: round(value, 4) for name, value in model.items() if name.endswith(("mae", "rmse"))}
    )
    assert model["beats_mean"]
    assert model["beats_blind"]


def test_a_folder_that_holds_no_model_is_refused(esr, forum, tmp_path):
    result = esr("jury", forum, "--encoder", tmp_path)
    assert result.exit_code == 2
    assert "cannot be loaded" in result.stderr
