#!/usr/bin/env python3
"""Times `schemaprobe check` beside schemalint, and `schemaprobe fix` on many files and on one wide schema.

SCHEMAS is a folder of real schemas. They are copied until there are enough files.
"""

import argparse
import itertools
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

LINT_PROFILE = "openai.so.2026-04-30"
FILES = 1_800


class Cost(NamedTuple):
    cpu: float
    wall: float
    mebibytes: float


def run(command: list[str]) -> Cost:
    started = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    # Real schemas have findings, and a few cannot be read.
    if os.waitstatus_to_exitcode(status) not in (0, 1, 2):
        raise SystemExit(f"{command} ended with status {status}")
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / 1024)


def in_turns(commands: dict[str, list[str]], repeats: int) -> dict[str, Cost]:
    """The median of each figure. The commands take turns, so that other load slows all of them alike."""
    rounds = [{name: run(command) for name, command in commands.items()} for _ in range(repeats)]
    costs = {name: Cost(*map(statistics.median, zip(*(own[name] for own in rounds)))) for name in commands}
    for name, cost in costs.items():
        print(f"| {name} | {cost.cpu:.2f} | {cost.wall:.2f} | {cost.mebibytes:.0f} |", flush=True)
    return costs


def copies(schemas: list[Path], count: int, folder: Path) -> str:
    folder.mkdir()
    for number, schema in zip(range(count), itertools.cycle(schemas)):
        shutil.copy(schema, folder / f"{number}.json")
    return str(folder)


def wide_schema(properties: int, path: Path) -> str:
    """Every property has a pattern that Ollama needs in another spelling."""
    rule = {"type": "string", "pattern": r"^\d{5}$"}
    path.write_text(json.dumps({"type": "object", "properties": {f"p{at}": rule for at in range(properties)}}, indent=2))
    return str(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("schemas", type=Path, metavar="SCHEMAS")
    parser.add_argument("--binary", default="target/release/schemaprobe")
    parser.add_argument("--schemalint", default="schemalint")
    parser.add_argument("--repeats", type=int, default=9)
    args = parser.parse_args()
    schemas = sorted(args.schemas.glob("*.json"))
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        files = copies(schemas, FILES, scratch / "check")
        ours = [args.binary, "check", "--profile", "openai"]
        theirs = [args.schemalint, "check", "--profile", LINT_PROFILE]
        print("| | CPU seconds | Wall seconds | Peak MiB |\n|---|---|---|---|")
        for label, flags in [("text", []), ("JSON", ["--format", "json"])]:
            pair = {f"check, {label}": [*ours, *flags, files], f"schemalint, {label}": [*theirs, *flags, files]}
            own, other = in_turns(pair, args.repeats).values()
            print("| Ratio | " + " | ".join(f"{one / two:.2f}" for one, two in zip(own, other)) + " |")

        more = copies(schemas, 10 * FILES, scratch / "more")
        fix = [args.binary, "fix", "--format", "json", "--map"]
        in_turns(
            {
                "check, text, 18,000 files": [*ours, more],
                "fix, 1,000 files": [*fix, f"{scratch}/a.map", "--profile", "openai", copies(schemas, 1_000, scratch / "fix")],
                "fix, 10,000 properties": [*fix, f"{scratch}/b.map", "--profile", "ollama", wide_schema(10_000, scratch / "w.json")],
            },
            min(args.repeats, 3),
        )


if __name__ == "__main__":
    main()
