"""A JSON Schema of specs, for completion in editors. It is made from the settings classes."""

from typing import Any

from rulesys.corpus.settings import Data, Variants
from rulesys.learners import LEARNERS
from rulesys.spec.settings import Evaluation, Selection, SharedSettings
from rulesys.spec.shipped import shipped
from rulesys.spec.validation import adapter, keys_at

_TEXT = {"type": ["string", "number", "boolean"]}


def spec_schema() -> dict[str, Any]:
    definitions: dict[str, Any] = {}

    def of(kind: Any) -> dict[str, Any]:
        definitions.update(adapter(kind).json_schema().get("$defs", {}))
        whole = definitions.pop(kind.__name__)
        keys = {key: whole["properties"][key] for key in keys_at(kind, ())}
        return {"type": "object", "properties": keys, "additionalProperties": False}

    shared = of(SharedSettings)["properties"] | {"grid": {"type": "object"}}
    by_type = [
        {
            "if": {"properties": {"type": {"const": name}}},
            "then": of(kind) | {"properties": shared | of(kind)["properties"]},
        }
        for name, kind in LEARNERS.items()
    ]
    learner = {
        "type": "object",
        "required": ["type"],
        "properties": {"type": {"enum": list(LEARNERS)}},
        "allOf": by_type,
    }
    file = {
        "type": "object",
        "properties": {"file": {"type": "string", "examples": shipped("desc")}},
        "additionalProperties": False,
    }
    sections = {
        "extends": {"type": "string", "examples": shipped("yaml")},
        "data": of(Data),
        "examples": of(Selection),
        "descriptors": {
            "type": "object",
            "additionalProperties": {"anyOf": [{"type": "string"}, file]},
        },
        "learners": {"type": "object", "additionalProperties": learner},
        "evaluation": of(Evaluation),
    }
    classes = sections["data"]["properties"]["classes"]
    variants = of(Variants)
    members = {"type": "array", "items": {"anyOf": [{"type": "string"}, variants]}}
    by_class = {"anyOf": [members, variants, {"type": "null"}]}
    classes["anyOf"] = [{"type": "array"}, {"type": "object", "additionalProperties": by_class}]
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "rulesys spec"}
    body = {
        "type": "object",
        "properties": sections,
        "additionalProperties": False,
        "$defs": definitions,
    }
    return head | _loosened(body)


def _loosened(schema: Any, key: str = "") -> Any:
    """An editor types `16` and `no` before it checks them, and does not fill in a grid's {keys}."""
    if isinstance(schema, list):
        return [_loosened(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    schema = {
        name: _loosened(item, name)
        for name, item in schema.items()
        if name not in ("title", "description") or key == "properties"
    }
    kind = schema.get("type") if key != "properties" else None
    if "enum" in schema:
        return {"anyOf": [schema, {"type": "string", "pattern": r"\{\w+\}"}]}
    if kind == "string":
        return schema | _TEXT
    if kind in ("number", "integer", "array"):
        return schema | {"type": [kind, "string", *(["number"] if kind == "array" else [])]}
    return schema
