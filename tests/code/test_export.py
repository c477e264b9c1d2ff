"""Runs export.py on small projects. Needs pydantic, and nothing else."""

import json
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "src/cli/code/export.py"
# One line, so that the first line of each test's text is line 2.
IMPORTS = "import enum; from typing import *; from pydantic import BaseModel, Field"
ITEM = "\nclass Item(BaseModel):\n    sku: str\n"


class Export(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name).resolve()

    def write(self, name, text, imports=IMPORTS):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(imports + textwrap.dedent(text), encoding="utf-8")

    def export(self, what="m", text=None, flags=()):
        if text:
            self.write("m.py", text)
        command = [sys.executable, *flags, SCRIPT, what, "out.json"]
        subprocess.run(command, cwd=self.root, check=True, timeout=60, stdout=subprocess.DEVNULL)
        return json.loads((self.root / "out.json").read_bytes())

    def names(self, *arguments):
        return [entry["name"] for entry in self.export(*arguments)["schemas"]]

    def short(self, place):
        return f"{Path(place['file']).relative_to(self.root).as_posix()}:{place['line']} {place['name']}"

    def places(self, *arguments):
        (entry,) = self.export(*arguments)["schemas"]
        return {pointer: self.short(place) for pointer, place in entry["places"].items()}

    def test_schema_is_unchanged_and_project_untouched(self):
        result = self.export("m", ITEM)
        self.assertEqual(result["file"], str(self.root / "m.py"))
        properties = {"sku": {"title": "Sku", "type": "string"}}
        schema = {"properties": properties, "required": ["sku"], "title": "Item", "type": "object"}
        self.assertEqual(result["schemas"][0]["schema"], schema)
        self.assertEqual(list(self.root.rglob("__pycache__")), [])

    def test_which_models(self):
        text = """
            from pydantic import RootModel, TypeAdapter, dataclasses
            T = TypeVar("T")
            class Bare(BaseModel): pass
            class BaseSettings(BaseModel): pass
            class Settings(BaseSettings): key: str
            class _Private(BaseModel): a: int
            class Part(BaseModel): a: int
            class Page(BaseModel, Generic[T]): items: list[T]
            class Tree(BaseModel): children: list["Tree"]
            class Ping(BaseModel): pong: Optional["Pong"]
            class Pong(BaseModel): ping: Optional[Ping]
            Ping.model_rebuild()
            Parts = Page[Part]
            Again = Tree
            class Tags(RootModel[list[str]]): pass
            @dataclasses.dataclass
            class Point: x: int
            numbers = TypeAdapter(list[int])
        """
        self.assertEqual(self.names("m", text), ["Tree", "Ping", "Parts", "Tags", "Point", "numbers"])
        self.assertEqual(self.names("m:Part"), ["Part"])
        self.assertEqual(self.names("m.py:_Private"), ["_Private"])
        self.assertEqual(self.places("m:numbers"), {"": "m.py:19 numbers"})
        self.assertEqual(self.places("m:Point")["/properties/x"], "m.py:18 Point.x")
        self.assertEqual(self.places("m:Parts")["/properties/items"], "m.py:9 Page[Part].items")
        self.assertEqual(self.places("m:Ping")["/$defs/Pong/properties/ping"], "m.py:12 Pong.ping")

    def test_packages_and_paths(self):
        self.write("src/app/item.py", ITEM)
        self.write("src/app/__init__.py", "\nfrom .item import Item\nclass Own(BaseModel): a: int")
        self.write("src/app/again.py", "\nfrom .item import Item")
        self.write("src/app/sub/own.py", "\nfrom ..item import Item\nclass Other(BaseModel): a: int")
        self.write("src/app/listed.py", "\nfrom . import Item, Own\n__all__ = ['Own']")
        self.assertEqual(self.names("src/app/__init__.py"), ["Item", "Own"])
        self.assertEqual(self.names("src/app/again.py"), ["Item"])
        self.assertEqual(self.names("src/app/sub/own.py"), ["Other"])
        self.assertEqual(self.names("src/app/listed.py"), ["Own"])
        self.write("loose/item.py", ITEM)
        self.write("loose/again.py", "\nfrom .item import Item")
        self.assertEqual(self.names("loose/again.py"), ["Item"])
        for name in ("export.py", "odd/my.models.py", "json/types.py"):
            self.write(name, ITEM)
            self.assertEqual(self.places(name)["/properties/sku"], f"{name}:3 Item.sku")
        self.assertEqual(self.names("export"), ["Item"])

    def test_aliases_and_inheritance(self):
        self.write("base.py", "\nclass Base(BaseModel):\n    made_at: str\n    kind: str")
        text = """
            from base import Base
            from pydantic import AliasChoices
            class Order(Base, alias_generator=str.upper):
                kind: int
                path: str = Field(alias="a/b~")
                either: str = Field(validation_alias=AliasChoices("one", "two"), alias_priority=2)
        """
        expected = {
            "": "m.py:4 Order",
            "/properties/MADE_AT": "base.py:3 Order.made_at",
            "/properties/KIND": "m.py:5 Order.kind",
            "/properties/a~1b~0": "m.py:6 Order.path",
            "/properties/one": "m.py:7 Order.either",
        }
        self.assertEqual(self.places("m", text), expected)

    def test_classes_of_one_name(self):
        self.write("other.py", ITEM)
        text = """
            import other
            if True:
                class Item(BaseModel):
                    size: int
            else:
                class Item(BaseModel):
                    weight: int
            class Order(BaseModel):
                ours: Item
                theirs: list[other.Item]
        """
        places = self.places("m", text)
        self.assertEqual(places["/$defs/m__Item"], "m.py:4 Item")
        self.assertEqual(places["/$defs/m__Item/properties/size"], "m.py:5 Item.size")
        self.assertEqual(places["/$defs/other__Item/properties/sku"], "other.py:3 Item.sku")

    def test_classes_made_by_calls(self):
        text = """
            from pydantic import create_model
            Colour = enum.Enum("Colour", {"red": "red", "blue": "blue"})
            Made = create_model("Paint", colour=(Colour, ...))
        """
        expected = {"": "m.py:4 Paint", "/properties/colour": "m.py:4 Paint.colour", "/$defs/Colour": "m.py:3 Colour"}
        self.assertEqual(self.places("m", text), expected)

    def test_typed_dicts_and_dataclasses(self):
        text = """
            import dataclasses, typing_extensions
            class Base(typing_extensions.TypedDict):
                a: int
            class Row(Base):
                b: int
            @dataclasses.dataclass
            class Point:
                x: Annotated[int, Field(alias="X")]
            class Table(BaseModel):
                row: Row
                point: Point
        """
        places = self.places("m", text)
        self.assertEqual(places["/$defs/Row/properties/a"], "m.py:4 Row.a")
        self.assertEqual(places["/$defs/Point/properties/X"], "m.py:9 Point.x")

    def test_one_model_fails_alone(self):
        text = ITEM + "class Bad(BaseModel):\n    item: Item\n    call: Callable\n"
        item, bad = self.export("m", text)["schemas"]
        self.assertEqual(item["schema"]["title"], "Item")
        self.assertIn("CallableSchema", bad["error"])
        self.assertEqual(self.short(bad["places"][""]), "m.py:4 Bad")

    def test_threads_and_a_change_of_folder(self):
        text = "import os, threading, time\nthreading.Thread(target=time.sleep, args=[600]).start()\nos.chdir('..')"
        self.assertEqual(self.names("m", ITEM + text), ["Item"])

    def test_import_failures(self):
        for line, error, advice in [
            ("raise ValueError('no key\\nmore')", "Importing m raised ValueError: no key.", "without an error"),
            ("class :", "SyntaxError", "without an error"),
            ("import absent", "No module named 'absent'", "SCHEMAPROBE_PYTHON"),
            ("import sys; sys.exit(3)", "m exited while it was being imported.", "__main__"),
        ]:
            with self.subTest(line):
                result = self.export("m", "\n" + line)
                self.assertIn(error, result["error"])
                self.assertIn(advice, result["help"])
                self.assertEqual(self.short(result["place"]), "m.py:2 m")

    def test_nothing_to_export(self):
        self.assertEqual(self.export("a.b")["error"], "There is no module a.b.")
        self.assertEqual(self.export("C:\\a\\b.py")["error"], "There is no Python file C:\\a\\b.py.")
        self.assertEqual(self.export("m", "\nx = 1")["error"], "No Pydantic models were found in m.")
        self.assertEqual(self.export("m:Other", ITEM)["help"], "Choose one with m:NAME, from Item.")

    def test_pydantic_missing_or_old(self):
        self.assertIn("cannot import pydantic", self.export("m", ITEM, ["-S"])["error"])
        self.write("pydantic.py", "VERSION = '1.10.2'", imports="")
        self.assertRegex(self.export()["error"], r"^Pydantic 2 is needed, and .* has 1\.10\.2\.$")


if __name__ == "__main__":
    unittest.main()
