"""Finding every form that posts, by following links from Home as each person would."""

import re
from collections import defaultdict, deque
from dataclasses import dataclass
from html import unescape
from urllib.parse import urlsplit

from tests.support.markup import Markup

_FILE = re.compile(r"\.(csv|xlsx|pdf|zip|json)$|/(files|export|originals|templates|document)\b")
# These hold no form of their own, and are many or slow.
_PASSED_OVER = re.compile(r"^/(api|notices/|history|auditing)|/(comparison|receipts)\b")
_FILTER = re.compile(r"(?<!what-if)\?(?!next=)")
_FORM = re.compile(r'<form [^>]*?method="post"[^>]*?action="([^"]*)"(.*?)</form>', re.S)


@dataclass(frozen=True)
class Found:
    person: str
    page: str
    action: str


def forms_by_endpoint(app, clients, starts):
    """Under each endpoint, and then under the kind of form, every place where it is drawn."""
    routes, found = app.url_map.bind("localhost"), defaultdict(lambda: defaultdict(list))
    for person, client in clients.items():
        waiting = deque(["/", *starts])
        seen = set(waiting)
        while waiting:
            answer = client.get(waiting.popleft(), follow_redirects=True)
            page = answer.request.full_path.rstrip("?")
            assert answer.status_code < 500, (person, page)
            for action, markup in _FORM.findall(answer.text):
                if 'class="btn' not in markup:
                    continue
                endpoint = routes.match(urlsplit(unescape(action)).path, "POST")[0]
                found[endpoint][_kind_of(markup)].append(Found(person, page, unescape(action)))
            links = {each.partition("#")[0] for each in Markup(answer.text).links}
            new = sorted(filter(_is_followed, links - seen))
            seen.update(new)
            waiting.extend(new)
    return found


def _is_followed(link):
    is_page = link.startswith("/") and not _FILE.search(urlsplit(link).path)
    return is_page and not _PASSED_OVER.search(link) and not _FILTER.search(link)


def _kind_of(markup):
    """One address may draw other forms for other roles. Their leading buttons tell them apart."""
    leading = re.search(r'class="btn btn-primary"[^>]*>([^<]*)', markup)
    return re.sub(r"\d+", "", leading[1]) if leading and "data-keep" in markup else ""
