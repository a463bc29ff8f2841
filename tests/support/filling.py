"""Filling in any form in a browser, with values that the app accepts."""

from itertools import count

from app.demo.funder import in_days
from app.demo.labels import fictional_labels
from tests.support.accounts import Phone
from tests.support.desk import PASSWORD
from tests.support.letters import logo_png
from tests.support.pdfs import chosen_pdf

_CONTROLS = ":is(input, textarea, select):visible"
_DESCRIBE = """controls => controls.map(each => ({
    name: each.name, type: each.type, value: each.value, checked: each.checked,
    accept: each.accept, isInGroup: Boolean(each.closest("fieldset.field")),
}))"""
# Lines that hold a value of a set form, and not free text.
_NOT_PROSE = ("amount", "budget", "currency", "sheet", "code", "words")
_words = (f"zq{number}x" for number in count())


def prose_in(form):
    """The names of the controls that take any text."""
    return [
        each["name"]
        for each in form.locator(_CONTROLS).evaluate_all(_DESCRIBE)
        if each["type"] in ("text", "textarea")
        and not each["name"].endswith(_NOT_PROSE)
        and not each["name"].startswith(("option-", "share_"))
    ]


def control(form, name):
    return form.locator(f'[name="{name}"]')


def write(form, name):
    """Types a text that no other has, and returns it."""
    control(form, name).fill(text := f"Written as {next(_words)}")
    return text


def fill_in(form, values):
    """`values` are by name, for what no rule here would get right. Returns the prose by name."""
    controls = form.locator(_CONTROLS).evaluate_all(_DESCRIBE)
    for each in controls:
        name, target = each["name"], control(form, each["name"])
        is_set = any(other["checked"] for other in controls if other["name"] == name)
        if each["type"] in ("radio", "checkbox"):
            if name in values:
                target.and_(form.locator(f'[value="{values[name]}"]')).check()
            elif not is_set and (each["type"] == "radio" or each["isInGroup"]):
                target.first.check()
        elif name in values and each["type"] != "file":
            target.fill(values[name])
        elif each["type"] == "select-one" and not each["value"] and "-" not in name:
            target.select_option(index=1)
        elif each["type"] == "file":
            if file := values.get(name) or _file_for(each["accept"]):
                target.set_input_files(file)
        elif each["value"] in ("", "0") and (value := _usual_value(form, each)):
            target.fill(value)
    return {name: write(form, name) for name in prose_in(form) if name not in values}


def a_file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def _usual_value(form, described):
    if described["name"] == "code":
        return Phone(form.page.content()).code()
    return {
        "email": "someone@example.org",
        "password": PASSWORD,
        "number": "1",
        "date": f"{in_days(100)}",
        "datetime-local": f"{in_days(100)}T12:00",
    }.get(described["type"])


def _file_for(accept):
    if ".pdf" in accept:
        return chosen_pdf()
    if ".png" in accept:
        return a_file("logo.png", logo_png())
    return a_file("card.md", b"## Licence\nMIT") if ".md" in accept else None


def labels_file():
    return a_file("labels.csv", fictional_labels())
