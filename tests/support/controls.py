"""Filling in a form as a browser with no script does."""

from html.parser import HTMLParser

from werkzeug.datastructures import MultiDict

from tests.support.client import forms_in


class Controls(HTMLParser):
    """What a browser would send for a page's form, if nothing were touched."""

    def __init__(self, html):
        super().__init__()
        self.values, self.name, self.in_textarea = MultiDict(), None, False
        self.feed(next(each for each in forms_in(html) if "data-keep" in each))

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        self.name, self.in_textarea = given.get("name", self.name), tag == "textarea"
        is_unticked = given.get("type") in ("checkbox", "radio") and "checked" not in given
        if (tag == "input" and not is_unticked and given["type"] != "file") or "selected" in given:
            self.values.add(self.name, given.get("value", ""))

    def handle_data(self, data):
        if self.in_textarea:
            self.values[self.name], self.in_textarea = data.strip(), False


def filled(page, changes=None):
    values = Controls(page).values
    for name, value in (changes or {}).items():
        values.setlist(name, value if isinstance(value, list) else [value])
    return values


def send(client, url, changes=None, page=None):
    """Post the form as `page` has it, or else as it is drawn now, with some changes."""
    return client.post(url, data=filled(page or client.get(url).text, changes))
