import subprocess
import sys

from app.models.content import Details, Risk, Statement
from app.services.resources import TEMPLATES


def test_no_template_names_a_python_module():
    assert [path.name for path in TEMPLATES.rglob("*.html") if '("app.' in path.read_text()] == []


def test_the_declarations_bring_no_view_and_no_numpy():
    loaded = "[name for name in sys.modules if name == 'numpy' or name.endswith('.view')]"
    code = f"import sys, app.services.templating; print({loaded})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_every_value_that_a_team_types_is_declared():
    undeclared = [each.model_fields.keys() ^ each.FIELDS for each in (Details, Risk, Statement)]
    assert undeclared == [{"answers"}, {"key"}, {"risks"}]
