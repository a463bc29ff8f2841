"""Loading YAML and JSON from strangers: within limits, and with every value as it was written."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from app.errors import InputError
from app.text import printable

MAX_DEPTH = 64
# Aliases may repeat this many characters and values, beyond what the text itself holds.
_MAX_REPEATED = 1_000_000
_LITERAL = re.compile(r"true|false|null|-?\d{1,18}(?:\.\d{1,20})?", re.ASCII)
_TOO_DEEP = f"It is nested more than {MAX_DEPTH} levels deep, which is the limit."


def typed(text: str) -> Any:
    """A number or a truth value only if it would be written back the same: not `no`, nor `1.10`."""
    if _LITERAL.fullmatch(text) and not re.match(r"-?0\d", text):
        value = json.loads(text)
        if json.dumps(value) == text:
            return value
    return text


def load_json(text: str) -> Any:
    try:
        document = json.loads(text, parse_float=typed, parse_int=typed, parse_constant=str)
    except json.JSONDecodeError as error:
        raise InputError(f"It is not valid JSON. {error.msg}, on line {error.lineno}.") from None
    except RecursionError:
        raise InputError(_TOO_DEEP) from None
    return _checked(document, 0)


def _checked(value: Any, depth: int) -> Any:
    if isinstance(value, str):
        return printable(value)
    if isinstance(value, dict | list) and depth >= MAX_DEPTH:
        raise InputError(_TOO_DEEP)
    if isinstance(value, dict):
        return {_checked(key, depth): _checked(each, depth + 1) for key, each in value.items()}
    if isinstance(value, list):
        return [_checked(each, depth + 1) for each in value]
    return value


@dataclass
class _Node:
    value: Any
    # In characters and values, with every alias written out.
    size: int = 1


@dataclass
class _Collection:
    start: Any
    children: list[_Node] = field(default_factory=list)

    def close(self) -> _Node:
        values: Any = [child.value for child in self.children]
        if isinstance(self.start, yaml.MappingStartEvent):
            values = dict(zip(map(as_text, values[::2]), values[1::2], strict=True))
        return _Node(values, 1 + sum(child.size for child in self.children))


def load_yaml(text: str, first_line: int = 1) -> Any:
    try:
        return _checked(_build(text), 0)
    except yaml.MarkedYAMLError as error:
        line = f", on line {error.problem_mark.line + first_line}" if error.problem_mark else ""
        raise InputError(f"Its front matter is not valid YAML: {error.problem}{line}.") from None
    except yaml.YAMLError:
        raise InputError("Its front matter holds a control character, which YAML bars.") from None
    except RecursionError:
        raise InputError(_TOO_DEEP) from None


def _build(text: str) -> Any:
    """From the parser's events, since PyYAML's own loaders limit neither depth nor aliases."""
    open_collections = [_Collection(None)]
    anchors: dict[str | None, _Node] = {}
    repeated = 0
    for event in yaml.parse(text, Loader=yaml.CBaseLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            if len(open_collections) > MAX_DEPTH:
                raise InputError(_TOO_DEEP)
            open_collections.append(_Collection(event))
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            collection = open_collections.pop()
            node = anchors[collection.start.anchor] = collection.close()
        elif isinstance(event, yaml.ScalarEvent):
            value = event.value if event.style else typed(event.value or "null")
            node = anchors[event.anchor] = _Node(value, 1 + len(event.value))
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise InputError(f"Its front matter uses *{event.anchor} before defining it.")
            node = anchors[event.anchor]
            if (repeated := repeated + node.size) > _MAX_REPEATED:
                raise InputError("The aliases in its front matter repeat too much. Write them out.")
        else:
            continue
        open_collections[-1].children.append(node)
    documents = open_collections[0].children
    return documents[0].value if documents else None


def as_text(value: Any) -> str:
    """Any value on one line."""
    if isinstance(value, dict):
        return "; ".join(f"{key}: {as_text(each)}" for key, each in value.items())
    if isinstance(value, list):
        return ", ".join(map(as_text, value))
    if value is None:
        return ""
    return value.strip() if isinstance(value, str) else json.dumps(value)


def as_list(value: Any) -> list[Any]:
    """Formats allow one value wherever they allow several."""
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def as_mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
