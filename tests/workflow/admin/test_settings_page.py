import re
from pathlib import Path

from config import Settings

PAGE = Path(__file__).parents[3] / "docs" / "settings.md"


def test_the_manual_has_every_setting_with_its_default_and_no_other():
    defaults = dict(re.findall(r"^\| `ESR_(\w+)` \| (.*?) \|", PAGE.read_text(), re.MULTILINE))
    assert set(defaults) == {name.upper() for name in Settings.model_fields}
    for name, field in Settings.model_fields.items():
        if field.default:
            assert f"`{field.default}`" in defaults[name.upper()]
