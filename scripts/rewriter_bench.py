#!/usr/bin/env python3
"""Compares `schemaprobe fix` with the schema rewriters of three SDKs, offline, and prints a Markdown table.

Needs Python 3.11 and `pip install jsonschema openai anthropic pydantic-ai-slim`.
Values and constraints are sampled, so each count of what is lost or dropped is of those that were tried.
"""

import argparse
import copy
import json
import runpy
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from gate_bench import add_draw_arguments, draw, fixes, gate
from schema_values import Sample, Site, Values, allows, validator, walk

# Each rewriter's provider and package.
REWRITERS = {
    "openai": ("openai", "openai"),
    "pydantic-ai": ("openai", "pydantic-ai-slim"),
    "fix-openai": ("openai", None),
    "anthropic": ("anthropic", "anthropic"),
    "fix-anthropic": ("anthropic", None),
}
# The shares of optional properties that are set, and of maps and lists that have entries.
MIXES = ((0, 0), (1, 0), (1, 1), (1, 1), (0, 1), (0.5, 0.5), (0.5, 1), (0.8, 0.8))
TRIES = 3
# Breaking these takes a key away, and a null in its place would mend that.
PRESENCE = ("required", "minProperties", "dependencies", "dependentRequired")
PLAIN = validator({})
RESTORE_PY = Path(__file__).resolve().parent.parent / "crates/core/src/restore/restore.py"


def rewrite(rewriter: str, schema: Any) -> Any:
    if rewriter == "openai":
        from openai.lib._pydantic import _ensure_strict_json_schema

        return _ensure_strict_json_schema(schema, path=(), root=schema)
    if rewriter == "anthropic":
        from anthropic import transform_schema

        return transform_schema(schema)
    from pydantic_ai.providers.openai import OpenAIProvider

    # The provider's own transformer keeps more than the one that compatible servers share.
    profile: Any = OpenAIProvider.model_profile("gpt-4o")
    return profile["json_schema_transformer"](schema, strict=True).walk()


def required_unless_null(judge: Any, names: Any, value: Any, schema: Any) -> Iterator[Any]:
    """`required`, but for the properties that may be written as null."""
    properties = schema.get("properties", {})
    needed = [name for name in names if name not in properties or any(judge.descend(None, properties[name]))]
    yield from PLAIN.VALIDATORS["required"](judge, needed, value, schema)


def without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: without_nulls(child) for key, child in value.items() if child is not None}
    return [without_nulls(child) for child in value] if isinstance(value, list) else value


def same(one: Any, other: Any) -> bool:
    """Python's own `==` takes true for 1."""
    return allows(PLAIN.evolve(schema={"const": one}), other)


@cache
def python_reverse() -> Any:
    return runpy.run_path(str(RESTORE_PY))["reverse"]


@dataclass
class Result:
    """What an SDK made of one schema. Replies come to the caller as the model wrote them."""

    schema: Any
    is_accepted: bool = False

    @cached_property
    def judge(self) -> Any:
        return validator(self.schema)

    @cached_property
    def with_nulls(self) -> Any:
        return validator(self.schema, {"required": required_unless_null})

    def fate(self, value: Any) -> tuple[str, str]:
        """`kept`, `lost`, `absent_or_null` or `deeper_values`, and why."""
        if allows(self.judge, value):
            return "kept", ""
        return "absent_or_null" if allows(self.with_nulls, value) else "lost", "invalid under the rewritten schema"

    def lets_through(self, invalid: Any, keyword: str, original: "Result") -> bool:
        if allows(self.judge, invalid):
            return True
        # The nulls that the model must add may mend the value, and then the reply is a good one.
        return keyword not in PRESENCE and allows(self.with_nulls, invalid) and not allows(original.with_nulls, invalid)

    def told(self) -> list[dict[str, Any]]:
        return []


class Fixed(Result):
    """What `fix` made of one schema. Replies go through `restore`."""

    def __init__(self, account: dict[str, Any], binary: str, map_file: Path) -> None:
        super().__init__(account["schema"])
        self.account, self.binary, self.map_file = account, binary, map_file
        self.map = json.loads(map_file.read_bytes())

    def restore(self, value: Any, *flags: str) -> Any:
        command = [self.binary, "restore", "--map", str(self.map_file), *flags]
        ran = subprocess.run(command, input=json.dumps(value), capture_output=True, text=True, check=False)
        if ran.returncode:
            raise ValueError(f"{' '.join(('restore', *flags))} exits {ran.returncode}: {' '.join(ran.stderr.split())[:300]}")
        return json.loads(ran.stdout)

    def fate(self, value: Any) -> tuple[str, str]:
        named = {change.get("loss") for change in self.account["changes"]}
        try:
            written = self.restore(value, "--reverse")
            if not allows(self.judge, written):
                raise ValueError(f"the fixed schema does not allow {json.dumps(written)}")
        except ValueError as error:
            return "deeper_values" if "deeper_values" in named else "lost", str(error)
        try:
            back = self.restore(written)
        except ValueError as error:
            return "lost", str(error)
        if same(value, back):
            return "kept", ""
        is_named = "absent_or_null" in named and same(without_nulls(value), without_nulls(back))
        return "absent_or_null" if is_named else "lost", f"comes back as {json.dumps(back)}"

    def lets_through(self, invalid: Any, keyword: str, original: Result) -> bool:
        try:
            written = python_reverse()(self.map, invalid, self.map["schemas"][0]["name"])
        except ValueError:
            return False
        try:
            # Converting may have mended the value, and then the reply is a good one.
            return allows(self.judge, written) and not allows(original.judge, self.restore(written))
        except ValueError:
            return True

    def told(self) -> list[dict[str, Any]]:
        return [*self.account["validate"], *(change for change in self.account["changes"] if change["kind"] == "looser")]


def is_reported(told: list[dict[str, Any]], keyword: str, trail: tuple[str, ...]) -> bool:
    """An entry at or above the place names the keyword, or one that holds it, as `patternProperties` holds a `type`."""
    return any(
        (entry["keyword"] == keyword and entry["pointer"] in trail)
        or any(f"{pointer}/".startswith(f"{entry['pointer']}/{entry['keyword']}/") for pointer in trail)
        for entry in told
    )


def descriptions(schema: Any) -> set[str]:
    return {text for pointer, text in walk(schema) if pointer.endswith("/description") and isinstance(text, str)}


def is_described(texts: set[str], keyword: str, rule: Any) -> bool:
    forms = ("",) if isinstance(rule, dict | list) else (str(rule), repr(rule), json.dumps(rule))
    return any(keyword in text and any(form in text for form in forms) for text in texts)


def measure(values: Values, samples: list[Sample], witnesses: Callable[[str, Site], list[Sample]], result: Result) -> Iterator[tuple[str, str]]:
    """Each thing to count, with its evidence. `witnesses` gives further values that set a field."""
    givable = []
    for sample in samples:
        fate, why = result.fate(sample.value)
        yield "values", ""
        yield fate, f"{json.dumps(sample.value)}: {why}"
        givable += [sample] if fate in ("kept", "absent_or_null") else []

    # One bad place loses a whole value, so a field that seems lost gets values of its own.
    fields = Sample(None, [site for sample in samples for site in sample.sites]).fields()
    kept = {field for sample in givable for field in sample.fields()}
    for field, site in fields.items():
        for sample in witnesses(field, site) if field not in kept else ():
            if result.fate(sample.value)[0] in ("kept", "absent_or_null"):
                givable.append(sample)
                kept |= sample.fields().keys()
                break
    for field, site in fields.items():
        yield "fields", ""
        if field not in kept:
            yield "fields lost", f"{field}, as at {list(site.place)}"

    # A breach starts from a value that can still be given, so that only the broken constraint can stop it.
    tries, tried, dropped = Counter[str](), set[str](), set[str]()
    original, added = Result(values.schema), descriptions(result.schema) - descriptions(values.schema)
    for sample in sorted(givable, key=lambda sample: len(sample.sites)):
        for site, node, keyword in sample.keywords():
            where = f"{values.pointers[id(node)]}/{keyword}"
            tries[where] += 1
            for invalid in values.breaches(sample, site, node, keyword) if tries[where] <= TRIES and where not in dropped else ():
                tried.add(where)
                if result.lets_through(invalid, keyword, original):
                    dropped.add(where)
                    yield "dropped", ""
                    if not is_reported(result.told(), keyword, site.trail):
                        yield "unreported", f"{where} lets {json.dumps(invalid)} through"
                        if is_described(added, keyword, node[keyword]):
                            yield "described", ""
                    break
    yield from (("constraints", "") for _ in tried)


def compare(seed: int, name: str, schema: Any, results: dict[str, Result]) -> tuple[int, dict[str, list[tuple[str, str]]]]:
    """How many valid values one schema got, and the measures of each rewriter."""
    values = Values(schema, f"{seed} {name}")
    drawn = (values.sample(*mix) or values.sample(*mix) for mix in MIXES)
    samples = list({json.dumps(sample.value): sample for sample in drawn if sample}.values())
    found = dict[str, list[Sample]]()

    def witnesses(field: str, site: Site) -> list[Sample]:
        if field not in found:
            # Seeded anew, so that no row depends on which other rewriters run.
            values.random.seed(f"{seed} {name} {field}")
            aimed = (values.sample(optional, 0, site) for optional in (1, 0, 1, 1))
            found[field] = list({json.dumps(sample.value): sample for sample in aimed if sample and field in sample.fields()}.values())
        return found[field]

    return len(samples), {rewriter: list(measure(values, samples, witnesses, result)) for rewriter, result in results.items()}


def write(folder: Path, schemas: dict[str, Any]) -> str:
    folder.mkdir()
    for name, schema in schemas.items():
        (folder / name).write_text(json.dumps(schema))
    return str(folder)


def run(binary: str, rewriter: str, schemas: dict[str, Any], scratch: Path) -> dict[str, Result]:
    """The result for each schema that the rewriter does not refuse."""
    provider, package = REWRITERS[rewriter]
    results: dict[str, Result] = {}
    if package:
        rewrite(rewriter, {"type": "object"})  # an SDK that has changed must not pass for one that throws
        for name, schema in schemas.items():
            try:
                results[name] = Result(json.loads(json.dumps(rewrite(rewriter, copy.deepcopy(schema)))))
            except Exception:  # noqa: BLE001, S112 - counted as not accepted
                continue
    else:
        accounts = fixes(binary, str(scratch / "in"), scratch / "map.json", f"--profile {provider}")
        whole = json.loads((scratch / "map.json").read_bytes())
        for entry in whole["schemas"]:
            # A map for each, or every `restore` would read them all.
            name = Path(entry["file"]).name
            (map_file := scratch / f"{rewriter}.{name}").write_text(json.dumps(whole | {"schemas": [entry]}))
            results[name] = Fixed(accounts[name], binary, map_file)
        if lacking := accounts.keys() - results.keys():
            sys.exit(f"the map lacks {', '.join(sorted(lacking))}")
    folder = write(scratch / rewriter, {name: result.schema for name, result in results.items()})
    for name, errors in gate(binary, folder, f"--profile {provider}").items() if results else ():
        results[name].is_accepted = not errors
    return results


def table(counts: dict[str, Counter[str]], total: int) -> Iterator[str]:
    yield (
        "| Rewriter | Provider | Accepted | Threw | Valid values lost | Apart: absent or null | Apart: recursion cut "
        "| Declared fields lost | Constraints dropped | Of those, unreported | Of those, in `description` |"
    )
    yield "|---" * 11 + "|"
    for rewriter, n in counts.items():
        provider, package = REWRITERS[rewriter]
        yield (
            f"| {f'{rewriter} {version(package)}' if package else 'schemaprobe fix'} | {provider} | {n['accepted']} of {total} | {n['threw']} "
            f"| {n['lost']} of {n['values']} | {n['absent_or_null']} | {n['deeper_values']} | {n['fields lost']} of {n['fields']} "
            f"| {n['dropped']} of {n['constraints']} | {n['unreported']} | {n['described']} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="of bare schemas, as *.json")
    parser.add_argument("--bench", type=Path, metavar="DIR", help="also draw a part from the folder data/ of JSONSchemaBench")
    add_draw_arguments(parser)
    parser.add_argument("--binary", default="schemaprobe")
    parser.add_argument("--rewriter", action="append", choices=REWRITERS, help="may be repeated; default: all")
    parser.add_argument("--accepted-only", action="store_true", help="count losses and drops only in the results that are accepted")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("-v", "--verbose", action="count", default=0, help="list the losses and unreported drops of `fix`; twice, of all")
    args = parser.parse_args()
    texts = {f"{folder.name}__{path.name}": path.read_bytes() for folder in args.folders for path in sorted(folder.glob("*.json"))}
    schemas = {name: json.loads(text) for name, text in (texts | (draw(args) if args.bench else {})).items()}
    if not schemas:
        parser.error("give a folder of schemas, or --bench")

    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor() as pool:
        write(Path(scratch, "in"), schemas)
        results = {rewriter: run(args.binary, rewriter, schemas, Path(scratch)) for rewriter in args.rewriter or REWRITERS}
        counts = {
            rewriter: Counter(accepted=sum(result.is_accepted for result in each.values()), threw=len(schemas) - len(each))
            for rewriter, each in results.items()
        }
        chosen = (
            {rewriter: each[name] for rewriter, each in results.items() if name in each and (each[name].is_accepted or not args.accepted_only)}
            for name in schemas
        )
        sizes = []
        for name, (size, measures) in zip(schemas, pool.map(partial(compare, args.seed), schemas, schemas.values(), chosen), strict=True):
            sizes.append(size)
            for rewriter, found in measures.items():
                counts[rewriter].update(kind for kind, _ in found)
                for kind, evidence in found if args.verbose > bool(REWRITERS[rewriter][1]) else ():
                    if kind in ("lost", "deeper_values", "fields lost", "unreported"):
                        print(f"{rewriter}, {name}, {kind}: {evidence}")
    print(*table(counts, len(schemas)), sep="\n")
    print(f"\n{len(schemas)} schemas and {sum(sizes)} valid values. No valid value was found for {sizes.count(0)} of the schemas.")


if __name__ == "__main__":
    main()
