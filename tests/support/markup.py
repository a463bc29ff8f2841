from html import parser

_VOID = {"br", "col", "hr", "img", "input", "link", "meta", "source", "wbr"}
# Only these values, and not words or addresses, change how an element is drawn or announced.
_TELLING = {"class", "role", "type"}


class Markup(parser.HTMLParser):
    """A page's own links, and the shape of each element: its tags and attributes from the root."""

    def __init__(self, html):
        super().__init__()
        self.links, self.shapes, self._path = [], set(), []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self._path.append((tag, *(each if each[0] in _TELLING else each[0] for each in attrs)))
        self.shapes.add(tuple(self._path))
        if tag == "a":
            self.links.append(dict(attrs).get("href", ""))
        if tag in _VOID:
            self._path.pop()

    def handle_endtag(self, tag):
        if tag not in _VOID:
            self._path.pop()
