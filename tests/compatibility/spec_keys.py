"""The keys of the spec language, as paths such as `aclnn.*.params.*.when`."""

import json
from collections.abc import Iterator
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

import yaml


def of_schema(file: Path) -> list[str]:
    """Every key that the JSON Schema knows. `*` is a list's index or a name of the user's."""
    schema = json.loads(file.read_text())

    def walk(node: Any, path: tuple[str, ...]) -> Iterator[str]:
        if not isinstance(node, dict):
            return
        if "$ref" in node:
            steps = node["$ref"].removeprefix("#/").split("/")
            yield from walk(reduce(getitem, steps, schema), path)
        for choice in [*node.get("anyOf", []), *node.get("oneOf", []), *node.get("allOf", [])]:
            yield from walk(choice, path)
        for key, inner in node.get("properties", {}).items():
            yield ".".join([*path, key])
            yield from walk(inner, (*path, key))
        for inner in ("items", "additionalProperties"):
            yield from walk(node.get(inner), (*path, "*"))

    return sorted(set(walk(schema, ())))


def unused(keys: list[str], files: list[Path]) -> list[str]:
    """The keys that none of these specs has."""
    # This loader leaves `on` a word, where YAML 1.1 would make it true.
    specs = [yaml.load(file.read_text(), yaml.BaseLoader) for file in files]
    return [key for key in keys if not any(has(spec, key.split(".")) for spec in specs)]


def has(node: Any, path: list[str]) -> bool:
    if not path:
        return True
    if isinstance(node, str):
        return False
    children = node.items() if isinstance(node, dict) else enumerate(node)
    return any(has(child, path[1:]) for key, child in children if path[0] in ("*", key))
