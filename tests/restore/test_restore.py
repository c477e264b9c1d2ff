"""Runs the shared cases, or those in the file that RESTORE_CASES names, on restore.py."""

import json
import os
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "crates/core/src/restore"))
sys.dont_write_bytecode = True

from restore import RestoreError, original_name, restore, reverse

CASES = Path(os.environ.get("RESTORE_CASES") or ROOT / "tests/fixtures/restore/cases.json")
JSON = {"kind": "json"}


def map_of(shape, definitions=()):
    entry = {"name": "case", "file": "case.json", "shape": shape, "definitions": definitions}
    return {"format": 1, "schemas": [entry]}


def text(value):
    """Values are compared as text, since True == 1."""
    return json.dumps(value, sort_keys=True)


class Cases(unittest.TestCase):
    def test_cases(self):
        cases = json.loads(CASES.read_bytes())
        self.assertTrue(cases)
        for case in cases:
            for convert, given, wanted in [(restore, "reply", "restored"), (reverse, "restored", "reply")]:
                if given in case and case.get("only", convert.__name__) == convert.__name__:
                    with self.subTest(case["name"], direction=convert.__name__):
                        self.check(case, convert, given, wanted)

    def check(self, case, convert, given, wanted):
        before = json.dumps(case)
        fix_map = map_of(case["shape"], case.get("definitions", []))
        if "error" in case:
            with self.assertRaises(RestoreError) as raised:
                convert(fix_map, case[given])
            self.assertEqual(raised.exception.pointer, case["error"])
        else:
            self.assertEqual(text(convert(fix_map, case[given])), text(case[wanted]))
        self.assertEqual(json.dumps(case), before, "the input was changed")

    def test_a_repeated_key_in_a_string_of_json_is_refused(self):
        with self.assertRaisesRegex(RestoreError, '^/0: .* "a" is given twice'):
            restore(map_of({"kind": "array", "items": JSON}), ['[{"a":1,"a":1}]'])

    def test_what_json_cannot_hold_is_not_written(self):
        for value in [float("nan"), float("inf"), {1}]:
            with self.assertRaisesRegex(RestoreError, "cannot be written as JSON"):
                reverse(map_of(JSON), [value])

    def test_a_tuple_is_an_array(self):
        self.assertEqual(reverse(map_of({"kind": "array", "items": JSON}), (1, 2)), ["1", "2"])


class Maps(unittest.TestCase):
    def setUp(self):
        def entry(file, name, **more):
            shape = {"kind": "wrapped", "key": file, "shape": {"kind": "same"}}
            return {"name": name, "file": file, "shape": shape, **more}

        schemas = [entry("a", "get.user", sent_as="get_user"), entry("b", "list"), entry("c", "list")]
        self.map = {"format": 1, "schemas": schemas}

    def test_a_schema_is_found_by_each_of_its_names(self):
        for name in ["get.user", "get_user", "a#get.user"]:
            self.assertEqual(restore(self.map, {"a": 1}, name), 1)
            self.assertEqual(original_name(self.map, name), "get.user")
        self.assertEqual(reverse(self.map, 1, "c#list"), {"c": 1})

    def test_a_name_must_mean_one_schema(self):
        for name, why in [(None, "holds 3"), ("", "no schema"), ("put", "no schema"), ("list", "b#list, c#list")]:
            with self.assertRaisesRegex(RestoreError, why):
                restore(self.map, {"a": 1}, name)

    def test_another_format_is_refused(self):
        for other in [None, [], {}, *({**self.map, "format": number} for number in [2, "1", True])]:
            with self.assertRaisesRegex(RestoreError, "format 1"):
                restore(other, {"a": 1}, "get_user")

    def test_an_unknown_kind_is_refused(self):
        with self.assertRaisesRegex(RestoreError, "unknown kind"):
            restore(map_of({"kind": "other"}), 1)


if __name__ == "__main__":
    unittest.main()
