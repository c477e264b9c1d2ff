"""Writes a module's Pydantic schemas, and where their fields are: export.py MODULE[:NAME] OUT."""

from __future__ import annotations

import ast
import contextlib
import functools
import importlib
import importlib.util
import json
import os
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

Json = dict[str, Any]
CWD = Path.cwd()
MARK = "x-schemaprobe-source"
ENVIRONMENT = "Activate the project's environment, or set SCHEMAPROBE_PYTHON to its interpreter."


class Failure(Exception):
    """Takes the error, the help and the place."""


def at(file: str, line: int, name: str) -> Json:
    return {"file": os.path.abspath(file), "line": line, "name": name}


def describe(error: BaseException) -> str:
    return ": ".join([type(error).__name__, *str(error).strip().splitlines()[:1]])


def import_file(file: Path) -> ModuleType:
    """Imports a file under its dotted name where it has one, so that relative imports work."""
    root = file.parent
    for folder in file.parents:
        # A folder without __init__.py can still lie within a package of the project.
        if (folder / "__init__.py").is_file() and (folder == root or CWD in folder.parents):
            root = folder.parent
    sys.path.insert(1, str(root))
    if root == file.parent and CWD in file.parents:
        root = CWD
    parts = (file.parent if file.stem == "__init__" else file.with_suffix("")).relative_to(root).parts
    if not any("." in part for part in parts):
        spec = None
        with contextlib.suppress(ModuleNotFoundError):
            spec = importlib.util.find_spec(".".join(parts))
        if spec and spec.origin and Path(spec.origin).resolve() == file:
            return importlib.import_module(spec.name)
    # The name is taken, as with types.py, or is not one that import accepts.
    spec = importlib.util.spec_from_file_location("_schemaprobe_module", file)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def load(target: str) -> ModuleType:
    is_path = target.endswith(".py") or "/" in target or os.sep in target
    if is_path and not (target.endswith(".py") and os.path.isfile(target)):
        raise Failure(f"There is no Python file {target}.", "Give a .py file or a dotted module name.", None)
    try:
        return import_file(Path(target).resolve()) if is_path else importlib.import_module(target)
    except BaseException as error:
        frames = [(f.filename, f.lineno or 1) for f in traceback.extract_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            frames.append((error.filename or "", error.lineno or 1))
        libraries = (__file__, os.path.dirname(os.__file__))
        own = [f for f in frames if os.path.isfile(f[0]) and not f[0].startswith(libraries) and "-packages" not in f[0]]
        place = at(*own[-1], target) if own else None
        text, advice = f"Importing {target} raised {describe(error)}", "Make the module import without an error."
        if isinstance(error, SystemExit):
            text = f"{target} exited while it was being imported"
            advice = 'Put the code that runs the program under `if __name__ == "__main__":`.'
        elif isinstance(error, ModuleNotFoundError) and f"{target}.".startswith(f"{error.name}."):
            text = f"There is no module {target}"
            advice = "Run from the folder that it is imported from, or give the path of its file."
        elif isinstance(error, ImportError) and (isinstance(error, ModuleNotFoundError) or "install" in str(error)):
            advice = ENVIRONMENT
        raise Failure(text.rstrip(".") + ".", advice, place) from error


def bindings(node: ast.AST, prefix: str = "") -> Iterator[tuple[str, ast.stmt]]:
    """Yields each class and assignment under its qualified name."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.ClassDef):
            yield prefix + child.name, child
            yield from bindings(child, f"{prefix}{child.name}.")
        elif isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef)):
            yield from bindings(child, f"{prefix}{child.name}.<locals>.")
        elif isinstance(child, (ast.Assign, ast.AnnAssign)):
            targets = child.targets if isinstance(child, ast.Assign) else [child.target]
            yield from ((prefix + t.id, child) for t in targets if isinstance(t, ast.Name))
        elif not isinstance(child, ast.expr):
            yield from bindings(child, prefix)


@functools.cache
def source(module: str) -> tuple[str, dict[str, list[ast.stmt]]]:
    file = getattr(sys.modules.get(module), "__file__", None) or ""
    names: dict[str, list[ast.stmt]] = {}
    with contextlib.suppress(OSError, SyntaxError, ValueError):
        for name, node in bindings(ast.parse(Path(file).read_bytes())):
            names.setdefault(name, []).append(node)
    return file, names


def annotated(node: ast.stmt) -> dict[str, int]:
    return {
        name: child.lineno for name, child in bindings(node) if isinstance(child, ast.AnnAssign) and "." not in name
    }


def definition(cls: Any) -> tuple[str, ast.stmt] | None:
    cls = getattr(cls, "__pydantic_generic_metadata__", {}).get("origin") or cls
    file, names = source(cls.__module__)
    nodes = names.get(cls.__qualname__)
    if not nodes:  # Made by a call, and perhaps assigned to another name.
        scope = getattr(sys.modules.get(cls.__module__), "__dict__", {})
        nodes = next((names[name] for name in names if scope.get(name) is cls), None)
    if not nodes:
        return None
    # Of several definitions, take the one that ran: Python 3.13 has its line, and before that its fields tell.
    first, fields = vars(cls).get("__firstlineno__"), set(vars(cls).get("__annotations__", ()))
    if first:
        return file, next((node for node in nodes if node.lineno >= first), nodes[-1])
    return file, next((node for node in reversed(nodes) if set(annotated(node)) == fields), nodes[-1])


def class_place(cls: Any, near: Json) -> Json:
    found = definition(cls)
    return at(found[0], found[1].lineno, cls.__name__) if found else {**near, "name": cls.__name__}


def field_place(cls: Any, attribute: str, near: Json) -> Json:
    name = f"{near['name']}.{attribute}"
    # A TypedDict keeps its bases out of its MRO.
    for base in (*getattr(cls, "__mro__", ()), *getattr(cls, "__orig_bases__", ())):
        found = definition(base) if isinstance(base, type) else None
        if found and attribute in annotated(found[1]):
            return at(found[0], annotated(found[1])[attribute], name)
        if not issubclass(cls, dict) and attribute in vars(base).get("__annotations__", ()):
            return {**class_place(base, near), "name": name}
    return {**near, "name": name}


def attributes(core: Json) -> dict[str, str]:
    """Maps the aliases in a core schema to attributes. Alias generators have been applied by now."""
    while "fields" not in core or "cls" in core and "schema" in core:
        if "schema" not in core:
            return {}
        core = core["schema"]
    fields, found = core["fields"], {}
    for name, field in fields.items() if isinstance(fields, dict) else ((f["name"], f) for f in fields):
        alias = field.get("validation_alias")
        if isinstance(alias, list):
            alias = next((path[0] for path in alias if isinstance(path, list) and len(path) == 1), None)
        found[alias or name] = name
    return found


def export(name: str, value: Any, near: Json) -> tuple[Json, list[Any]]:
    """Returns the entry, and the classes that its schema is made of."""
    from pydantic import TypeAdapter
    from pydantic.json_schema import GenerateJsonSchema

    cores: list[Json] = []
    root = class_place(value, near) if isinstance(value, type) else near
    places = {"": root}

    def marking(method: str) -> Any:
        def mark(self: Any, schema: Json) -> Json:
            result = getattr(GenerateJsonSchema, method)(self, schema)
            cores.append(schema)
            return {**result, MARK: len(cores) - 1}

        return mark

    try:
        is_dataclass = isinstance(value, type) and not hasattr(value, "model_json_schema")
        adapter: Any = TypeAdapter(value) if is_dataclass else value
        generate = getattr(adapter, "model_json_schema", None) or adapter.json_schema
        schema = json.loads(json.dumps(generate(), allow_nan=False))
    except Exception as error:  # noqa: BLE001 - a model's hooks can raise anything
        return {"name": name, "error": describe(error), "places": places}, []
    # Names in $defs do not identify classes, so a second copy, with each class marked, is walked alongside.
    methods = {f"{kind}_schema": marking(f"{kind}_schema") for kind in ("model", "dataclass", "typed_dict", "enum")}
    marked = schema
    with contextlib.suppress(Exception):
        marked = generate(schema_generator=type("Marking", (GenerateJsonSchema,), methods))

    def child(node: Any, key: Any) -> Any:
        with contextlib.suppress(LookupError, TypeError):
            return node[key]

    def walk(node: Any, twin: Any, pointer: str, place: Json) -> None:
        if isinstance(node, list):
            for index, item in enumerate(node):
                walk(item, child(twin, index), f"{pointer}/{index}", place)
        if not isinstance(node, dict):
            return
        core = cores[twin[MARK]] if isinstance(twin, dict) and MARK in twin else {}
        cls = core.get("cls") or (value if not pointer and isinstance(value, type) else None)
        if cls:
            place = class_place(cls, place)
            if pointer.rpartition("/")[0] == "/$defs":
                places[pointer] = place
        for key, item in node.items():
            if key == "properties" and isinstance(item, dict):
                aliases = attributes(core)
                for field in item:
                    inner = f"{pointer}/properties/{field.replace('~', '~0').replace('/', '~1')}"
                    places[inner] = field_place(cls, aliases.get(field) or field, place)
                    walk(item[field], child(child(twin, key), field), inner, places[inner])
            elif key == "$ref" and str(item).startswith("#/$defs/") and item[1:] not in places:
                other = child(child(marked, "$defs"), str(child(twin, key))[8:])
                places[item[1:]] = {**place, "name": item[8:]}
                walk(child(schema.get("$defs"), item[8:]), other, item[1:], places[item[1:]])
            elif key not in ("$defs", "default", "examples", "const", "enum"):
                walk(item, child(twin, key), f"{pointer}/{key.replace('~', '~0').replace('/', '~1')}", place)

    walk(schema, marked, "", root)
    return {"name": name, "schema": schema, "places": places}, [core.get("cls") for core in cores]


def is_model(value: Any) -> bool:
    from pydantic import BaseModel, TypeAdapter

    # type() rather than isinstance(), which would wake lazy proxies.
    if not issubclass(type(value), type):
        return issubclass(type(value), TypeAdapter)
    is_dataclass = "__dataclass_fields__" in vars(value) and "__pydantic_validator__" in vars(value)
    return (BaseModel in value.__mro__ or is_dataclass) and value.__name__ not in ("BaseModel", "RootModel")


def is_complete(value: Any) -> bool:
    """False for what nobody asks a language model for: settings, bare bases and open generics."""
    if not isinstance(value, type):
        return True
    generic = getattr(value, "__pydantic_generic_metadata__", {"parameters": getattr(value, "__parameters__", ())})
    fields = getattr(value, "model_fields", None) or getattr(value, "__dataclass_fields__", None)
    return bool(fields) and not generic["parameters"] and all(b.__name__ != "BaseSettings" for b in value.__mro__)


def choose(module: ModuleType, models: Json) -> list[str]:
    names = [name for name in models if is_complete(models[name])]
    if hasattr(module, "__all__"):
        return [name for name in names if name in module.__all__]
    homes = {
        name: models[name].__module__ if isinstance(models[name], type) else "" for name in names if name[0] != "_"
    }
    own = [name for name, home in homes.items() if home == module.__name__ or name in source(module.__name__)[1]]
    if own and not hasattr(module, "__path__"):
        return own
    package = module.__name__.split(".")[0]
    return [name for name, home in homes.items() if name in own or home.split(".")[0] in (package, "")]


def run(what: str) -> Json:
    target, _, wanted = what.rpartition(":")
    if not target or not wanted.isidentifier():  # The colon, if any, is that of a drive.
        target, wanted = what, ""
    try:
        from pydantic import VERSION
    except ImportError as error:
        raise Failure(f"{sys.executable} cannot import pydantic.", ENVIRONMENT, None) from error
    if int(VERSION.split(".")[0]) < 2:
        advice = "Upgrade pydantic, or set SCHEMAPROBE_PYTHON to an interpreter that has version 2."
        raise Failure(f"Pydantic 2 is needed, and {sys.executable} has {VERSION}.", advice, None)
    module = load(target)
    file, assigned = source(module.__name__)
    if not file:
        raise Failure(f"{target} is a folder without an __init__.py.", "Name a module within it.", None)
    for name in (*getattr(module, "__all__", ()), wanted):  # A package may load these lazily.
        with contextlib.suppress(Exception):
            vars(module)[name] = getattr(module, name)
    models = {name: value for name, value in list(vars(module).items()) if name.isidentifier() and is_model(value)}
    listed = f"Choose one with {target}:NAME, from {', '.join(models)}." if models else ""
    if wanted and wanted not in models:
        raise Failure(
            f"{target} has no Pydantic model named {wanted}.", listed or "Name the module that defines it.", None
        )
    names: dict[int, str] = {}
    for name in [wanted] if wanted else choose(module, models):
        names.setdefault(id(models[name]), name)
    if not names:
        advice = listed or "Name a module that defines Pydantic 2 models or TypeAdapters at its top level."
        raise Failure(f"No Pydantic models were found in {target}.", advice, None)
    found = [
        (
            models[name],
            *export(name, models[name], at(file, assigned[name][-1].lineno if name in assigned else 1, name)),
        )
        for name in names.values()
    ]
    # Of models that contain each other, the first stays.
    entries = [
        entry
        for i, (model, entry, parts) in enumerate(found)
        if not any(
            model in within and (j < i or other not in parts) for j, (other, _, within) in enumerate(found) if j != i
        )
    ]
    return {"file": os.path.abspath(file), "schemas": entries}


def main() -> None:
    what, out = sys.argv[1], Path(sys.argv[2]).resolve()
    del sys.argv[1:]
    sys.dont_write_bytecode = True
    here = Path(__file__).resolve().parent
    sys.path[:] = [str(CWD), *(entry for entry in sys.path if Path(entry).resolve() != here)]
    try:
        result = run(what)
    except Failure as failure:
        result = dict(zip(("error", "help", "place"), failure.args))
    except BaseException as error:  # noqa: BLE001 - the module's threads would outlive a traceback
        advice = "Export the schema with model_json_schema(), and check that file."
        result = {"error": f"Reading {what} raised {describe(error)}.", "help": advice, "place": None}
    out.write_bytes(json.dumps(result, ensure_ascii=False).encode(errors="replace"))
    with contextlib.suppress(Exception):
        sys.stdout.flush()
    os._exit(0)  # Without waiting for threads that the module started.


if __name__ == "__main__":
    main()
