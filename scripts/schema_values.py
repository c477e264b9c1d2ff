"""Seeded valid and invalid values of a schema, for rewriter_bench.py.

It shares no code with schemaprobe, and only guesses: the package `jsonschema` decides what is valid.
"""

import dataclasses
import importlib
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial, reduce
from operator import getitem
from random import Random
from typing import Any

import jsonschema
from referencing import Registry

# Most formats go unchecked in `jsonschema` without further packages. Each has a sample and a rough test.
FORMATS = {
    "date": ("2024-02-29", r"\d{4}-\d\d-\d\d"),
    "time": ("12:30:00Z", r"\d\d:\d\d:\d\d(Z|[+-]\d\d:\d\d)"),
    "date-time": ("2024-02-29T12:30:00Z", r"\d{4}-[01]\d-[0-3]\dT\d\d:\d\d:\d\d(Z|[+-]\d\d:\d\d)"),
    "duration": ("PT1H", r"P[\dYMWDTHS]+"),
    "email": ("ann@example.com", r"[\w.]+@[\w.]+"),
    "hostname": ("example.com", r"[a-zA-Z0-9][a-zA-Z0-9.-]*"),
    "ipv4": ("192.0.2.1", r"(\d{1,3}\.){3}\d{1,3}"),
    "ipv6": ("2001:db8::1", r"[\da-f]*:[\da-f:]+"),
    "uri": ("https://example.com/a", r"[a-z]+:[\w/.:#?=-]*"),
    "uri-reference": ("/a/b", r"[\w/.:#?=-]*"),
    "json-pointer": ("/a/b", r"(/\w*)*"),
    "uuid": ("123e4567-e89b-42d3-a456-426614174000", r"[\da-fA-F]{8}(-[\da-fA-F]{4}){3}-[\da-fA-F]{12}"),
}
CHECKER = jsonschema.FormatChecker(())
for _name, (_, _test) in FORMATS.items():
    CHECKER.checks(_name)(partial(lambda test, value: not isinstance(value, str) or re.fullmatch(test, value), _test))
DRAFTS = (jsonschema.Draft202012Validator, jsonschema.Draft7Validator, jsonschema.Draft4Validator)
HINTS = {"properties": "object", "required": "object", "additionalProperties": "object", "patternProperties": "object", "items": "array"}
HINTS |= {"prefixItems": "array", "pattern": "string", "format": "string", "minLength": "string", "maxLength": "string"}
HINTS |= {"minimum": "number", "maximum": "number"}
# Their errors come from a subschema, and not from the keyword.
WHOLE = ("then", "else", "dependencies", "dependentSchemas", "propertyNames")
LETTERS = "abcxyzABCXYZ0123456789_-./: "
# Beyond these a value gets only what is required, so that it stays small.
MOST_PLACES, MOST_REPEATS, MOST_LENGTH = 400, 3, 5000

Place = tuple[str | int, ...]


def validator(schema: Any, keywords: dict[str, Any] | None = None) -> Any:
    """For the schema's own draft, or else the newest that allows it. The empty registry fetches nothing."""
    named = jsonschema.validators.validator_for(schema, None) if isinstance(schema, dict) and isinstance(schema.get("$schema"), str) else None
    draft = named or next((draft for draft in DRAFTS if draft(draft.META_SCHEMA).is_valid(schema)), DRAFTS[1])
    if named is None:
        # Whoever wrote `dependencies` meant it, though the newest draft has dropped it.
        keywords = {"dependencies": jsonschema.Draft7Validator.VALIDATORS["dependencies"], **(keywords or {})}
    if keywords and isinstance(schema, dict):
        # Else a `$ref` to the root would bring back the plain draft.
        draft, schema = jsonschema.validators.extend(draft, keywords), {k: v for k, v in schema.items() if k != "$schema"}
    return draft(schema, format_checker=CHECKER, registry=Registry())


def allows(judge: Any, value: Any) -> bool:
    try:
        return bool(judge.is_valid(value))
    except Exception:  # noqa: BLE001 - a dangling `$ref` or a broken keyword allows nothing
        return False


def walk(value: Any, pointer: str = "") -> Iterator[tuple[str, Any]]:
    yield pointer, value
    for key, child in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield from walk(child, f"{pointer}/{str(key).replace('~', '~0').replace('/', '~1')}")


def matching(parsed: Any, random: Random) -> str:
    """A text that probably matches a parsed pattern."""
    text = ""
    for operator, argument in parsed:
        match str(operator):
            case "LITERAL":
                text += chr(argument)
            case "ANY" | "NOT_LITERAL":
                text += random.choice("abc")
            case "IN":
                test = importlib.import_module("re._compiler").compile(type(parsed)(parsed.state, [(operator, argument)]))
                text += random.choice([c for c in LETTERS if test.match(c)] or [c for c in map(chr, range(32, 127)) if test.match(c)])
            case "BRANCH":
                text += matching(random.choice(argument[1]), random)
            case "SUBPATTERN":
                text += matching(argument[3], random)
            case "MAX_REPEAT" | "MIN_REPEAT":
                least, most, inner = argument
                text += "".join(matching(inner, random) for _ in range(random.randint(least, min(most, least + 3))))
    return text


@dataclasses.dataclass
class Site:
    """A place in a value."""

    place: Place
    nodes: list[dict[str, Any]]  # the subschemas that apply here
    trail: tuple[str, ...]  # their pointers, and those of all that led here
    field: str | None  # a property's name, or `NAME.*` for the entries of a map
    breaches: dict[tuple[int, str], list[Any]] = dataclasses.field(default_factory=dict)  # kept for the next rewriter


@dataclasses.dataclass
class Sample:
    value: Any
    sites: list[Site]

    def fields(self) -> dict[str, Site]:
        """Each field's shallowest place."""
        return {site.field: site for site in sorted(self.sites, key=lambda site: -len(site.place)) if site.field}

    def keywords(self) -> Iterator[tuple[Site, dict[str, Any], str]]:
        return ((site, node, keyword) for site in self.sites for node in site.nodes for keyword in node)


class Values:
    def __init__(self, schema: Any, seed: str) -> None:
        self.schema, self.judge, self.random = schema, validator(schema), Random(seed)
        self.nodes = dict(walk(schema))
        self.pointers = {id(node): pointer for pointer, node in self.nodes.items() if isinstance(node, dict)}
        self.sites: list[Site] = []
        self.optional, self.entries, self.aim = 0.0, 0.0, Site((), [], (), None)

    def sample(self, optional: float, entries: float, aim: Site | None = None) -> Sample | None:
        """A valid value, with these shares of its optional properties, and of its maps and lists filled. It tries to reach `aim`."""
        self.optional, self.entries, self.aim, self.sites = optional, entries, aim or Site((), [], (), None), []
        found = self.attempt([self.schema], (), (), None)
        return Sample(found[0], self.sites) if found and allows(self.judge, found[0]) else None

    def attempt(self, schemas: list[Any], place: Place, trail: tuple[str, ...], field: str | None) -> list[Any]:
        """One valid value or none. Each place is checked by itself, or a large value would never be valid."""
        start = len(self.sites)
        for _ in range(6 if len(place) < 30 and start < 2 * MOST_PLACES else 0):
            try:
                nodes = [node for schema in schemas for node in self.expand(schema)]
                self.sites.append(site := Site(place, nodes, (*trail, *(self.pointers[id(node)] for node in nodes)), field))
                value = self.build(site)
                if all(allows(self.judge.evolve(schema=schema), value) for schema in schemas):
                    return [value]
            except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError, re.error):
                pass  # real schemas hold anything
            is_large = len(self.sites) > start + 1
            del self.sites[start:]
            if is_large and self.random.random() < 0.4:  # retries multiply with depth
                break
        return []

    def is_aimed(self, schema: Any) -> bool:
        return self.pointers.get(id(schema)) in self.aim.trail

    def expand(self, schema: Any) -> Iterator[dict[str, Any]]:
        """The schema and all that apply with it, with one branch of each union."""
        if not isinstance(schema, dict):
            return
        if "$ref" in schema:
            yield from self.expand(self.judge._resolver.lookup(schema["$ref"]).contents)
        yield schema
        parts = list(schema.get("allOf", []))
        for branches in filter(None, (schema.get("anyOf"), schema.get("oneOf"))):
            parts.append(self.random.choice([branch for branch in branches if self.is_aimed(branch)] or branches))
        if "if" in schema:
            parts += self.random.choice(([schema["if"], schema.get("then")], [schema.get("else")]))
        for part in parts:
            yield from self.expand(part)

    def build(self, site: Site) -> Any:
        merged, random = {key: value for node in site.nodes for key, value in node.items()}, self.random
        if "const" in merged or "enum" in merged:
            return merged["const"] if "const" in merged else random.choice(merged["enum"])
        listed = [[node["type"]] if isinstance(node["type"], str) else node["type"] for node in site.nodes if "type" in node]
        kinds = min(listed, key=len) if listed else [HINTS[key] for key in merged if key in HINTS][:1]
        is_aimed = self.aim.place[: len(site.place)] == site.place != self.aim.place
        kind = random.choice(kinds or ["string", "string", "integer", "number", "boolean", "object", "array"])
        if is_aimed:
            kind = "array" if isinstance(self.aim.place[len(site.place)], int) else "object"
        if kind in ("object", "array"):
            has_room = len(self.sites) < MOST_PLACES and max(map(site.trail.count, site.trail), default=0) <= MOST_REPEATS
            count = random.randint(1, 2) if has_room and random.random() < self.entries else 0
            step = self.aim.place[len(site.place)] if is_aimed else None
            return self.record(site, merged, count, has_room, step) if kind == "object" else self.array(site, merged, count, step)
        if kind in ("integer", "number"):
            bounds = [merged[key] for key in ("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum") if key in merged]
            near = [n + d for n in bounds if not isinstance(n, bool) and abs(n) < 2**52 for d in (0, 1, -1, 0.5, -0.5)] or [0, 7, -3, 2.5]
            unit = merged.get("multipleOf", 1 if kind == "integer" else None)
            numbers = [math.ceil(n / unit) * unit if unit else n for n in near]
            return random.choice([n for n in numbers if all(allows(self.judge.evolve(schema=node), n) for node in site.nodes)])
        if kind == "string":
            if merged.get("format") in FORMATS and ("pattern" not in merged or random.random() < 0.5):
                return FORMATS[merged["format"]][0]
            if "pattern" in merged:
                return self.text(merged["pattern"])
            return random.choice(("alpha", "Two words", "b")).ljust(min(merged.get("minLength", 0), MOST_LENGTH), "x")[: merged.get("maxLength")]
        return None if kind == "null" else random.random() < 0.5

    def text(self, pattern: str) -> str:
        return matching(importlib.import_module("re._parser").parse(pattern), self.random)

    def record(self, site: Site, merged: dict[str, Any], count: int, has_room: bool, step: str | int | None) -> dict[str, Any]:
        declared = [name for node in site.nodes for name in node.get("properties", {})]
        required = [name for node in site.nodes if isinstance(node.get("required"), list) for name in node["required"]]
        names = [name for name in declared if name in required or (has_room and self.random.random() < self.optional)] + required
        others, patterns = merged.get("additionalProperties", True), merged.get("patternProperties", {})
        count = max(count, min(merged.get("minProperties", 0) - len(set(names)), 20))
        names += [self.text(pattern) for pattern in patterns for _ in range(count)]
        # A key that is merely not forbidden, beside others that are declared, is not one that the author asked for.
        if others not in (True, False, {}) or (others is not False and not declared and not patterns):
            keys = merged.get("propertyNames", {})
            names += [self.text(keys["pattern"]) if "pattern" in keys else self.random.choice(keys.get("enum", [f"key{n}"])) for n in range(count)]
        owner = next((above.field for above in reversed(self.sites) if above.field and above.place == site.place[: len(above.place)]), "")
        value = {}
        for name in dict.fromkeys(names + ([step] if step is not None else [])):
            schemas = []
            for node in site.nodes:
                own = [node["properties"][name]] if name in node.get("properties", {}) else []
                own += [schema for pattern, schema in node.get("patternProperties", {}).items() if re.search(pattern, name)]
                schemas += own or [node.get("additionalProperties", True)]
            field = name if name in declared or name in required else f"{owner.removesuffix('.*')}.*"
            if found := self.attempt(schemas, (*site.place, name), site.trail, field):
                value[name] = found[0]
        return value

    def array(self, site: Site, merged: dict[str, Any], count: int, step: str | int | None) -> list[Any]:
        prefix, rest = merged.get("prefixItems", []), [node["items"] for node in site.nodes if not isinstance(node.get("items", []), list)]
        if isinstance(merged.get("items"), list):
            prefix, rest = merged["items"], [merged.get("additionalItems", True)]
        length = max(count and (len(prefix) or count), merged.get("minItems", 0), step + 1 if isinstance(step, int) else 0)
        value: list[Any] = []
        for index in range(min(length, merged.get("maxItems", 50), 50)):
            schemas = [prefix[index]] if index < len(prefix) else rest + ([merged["contains"]] if "contains" in merged else [])
            value += self.attempt(schemas, (*site.place, len(value)), site.trail, None)
        return value

    def breaches(self, sample: Sample, site: Site, node: dict[str, Any], keyword: str) -> list[Any]:
        """Copies of a valid value, changed at `site` so that they break this one constraint and no other."""
        key = (id(node), keyword)
        if key not in site.breaches:
            site.breaches[key] = []
            with suppress(Exception):  # the keyword is broken, or is not for this type of value
                for changed in changes(keyword, node[keyword], reduce(getitem, site.place, sample.value)):
                    value = replaced(sample.value, site.place, changed)
                    if is_alone(list(self.judge.iter_errors(value)), node, keyword):
                        site.breaches[key].append(value)
        return site.breaches[key]


def replaced(value: Any, place: Place, new: Any) -> Any:
    if not place:
        return new
    copy = value.copy()
    copy[place[0]] = replaced(value[place[0]], place[1:], new)
    return copy


def is_alone(errors: list[Any], node: dict[str, Any], keyword: str) -> bool:
    if len(errors) != 1:
        return False
    error, branches = errors[0], dict[int, list[Any]]()
    if (error.schema is node and error.validator == keyword) or (keyword in WHOLE and keyword in error.schema_path):
        # A value that fits no branch breaks a constraint in a branch. A `oneOf` itself is broken by one that fits two.
        return keyword != "oneOf" or not error.context
    for inner in error.context:
        branches.setdefault(inner.relative_schema_path[0] if inner.relative_schema_path else -1, []).append(inner)
    # If a branch is for this type of value, the fault is in that branch and not in the `type` of another.
    fitting = [branch for branch in branches.values() if not any(inner.validator == "type" and not inner.path for inner in branch)]
    return any(is_alone(branch, node, keyword) for branch in fitting or branches.values())


def changes(keyword: str, rule: Any, value: Any) -> list[Any]:
    """Values near `value` that might break the rule."""
    fewer = [{k: v for k, v in value.items() if k != name} for name in list(value)[:12]] if isinstance(value, dict) else []
    match keyword:
        case "type":
            return ["other", 7, 2.5, [True]]
        case "enum" | "const":
            return ["other", 987, value is False]
        case "pattern" | "format":
            return [f"! {value[2:]}", "! !", "", "a"]
        case "minimum" | "exclusiveMinimum" | "maximum" | "exclusiveMaximum":
            return [rule, rule - 1, rule + 1]
        case "multipleOf":
            return [value + 1, value + rule / 2]
        case "minLength" | "minItems":
            return [value[: rule - 1]]
        case "maxLength" | "maxItems" if rule < MOST_LENGTH:
            return [(value + (value[-1:] or "x") * (rule + 1))[: rule + 1]]
        case "uniqueItems" | "additionalItems" | "items" | "unevaluatedItems" if isinstance(rule, bool):
            return [value + value[-1:]]
        case "contains":
            return [[], ["other"]]
        case "required":
            return [{k: v for k, v in value.items() if k != name} for name in rule[-3:]]
        case "minProperties":
            return [dict(list(value.items())[: rule - 1])]
        case "maxProperties" if rule < 100:
            return [value | {f"more{n}": next(iter(value.values()), 1) for n in range(rule + 1 - len(value))}]
        case "additionalProperties" | "unevaluatedProperties" | "propertyNames" if rule is False or keyword == "propertyNames":
            return [value | {"! other": next(iter(value.values()), 1)}]
        case "not" | "oneOf" | "then" | "else" | "dependencies" | "dependentRequired" | "dependentSchemas":
            # What the rule itself names is the likeliest to break it.
            inside = [node for _, node in walk(rule) if isinstance(node, dict)]
            named = [v for node in inside if isinstance(node.get("enum"), list) for v in node["enum"][:1]]
            named += [node["const"] for node in inside if "const" in node]
            keys = [name for node in inside if isinstance(node.get("required"), list) for name in node["required"]]
            return [value | {key: "other"} for key in keys[:6]] + fewer + [{}] if isinstance(value, dict) else [*named[:6], "other", 7, []]
    return []
