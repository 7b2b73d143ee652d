"""Writes the Python package's view of the public headers, api/python/geodet/_abi/c.py.

With --check, it writes nothing, and fails if that file is out of date.
"""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

from pycparser import CParser, c_ast

ROOT = Path(__file__).resolve().parent.parent
TARGET = ROOT / "api/python/geodet/_abi/c.py"
SCALARS = {"char", "double", "size_t", "int32_t", "int64_t", "uint64_t"}
PREAMBLE = '''"""The public headers, less the prefix "geodet_". Written by tools/generate_abi.py."""

# fmt: off
# ruff: noqa: E501, E701, I001
from ctypes import CFUNCTYPE, POINTER, Structure
from ctypes import c_char, c_char_p, c_double, c_int32, c_int64, c_size_t, c_uint64, c_void_p

from geodet._abi.loader import Sized, checked, declare
'''


def parse_headers() -> c_ast.FileAST:
    """The parser knows neither the system's headers nor attributes."""
    include = ROOT / "api/include"
    command = [os.environ.get("CC", "cc"), "-E", "-D__attribute__(x)=", f"-I{include}"]
    text = subprocess.check_output([*command, str(include / "geodet/geodet.h")], text=True)
    _, *parts = re.split(r'^# \d+ "(.*)".*$', text, flags=re.MULTILINE)
    own = (part for path, part in zip(parts[::2], parts[1::2], strict=True) if str(include) in path)
    standard = "".join(f"typedef int {name};" for name in SCALARS if name.endswith("_t"))
    return CParser().parse(standard + "".join(own))


def short(name: str) -> str:
    return name.removeprefix("geodet_")


def class_name(name: str) -> str:
    return short(name).title().replace("_", "")


class Module:
    def __init__(self) -> None:
        self.lines = [PREAMBLE]
        self.types = {name: f"c_{name}" for name in SCALARS} | {"void": "None"}
        self.types |= {name: f"c_{name[:-2]}" for name in SCALARS if "int" in name}

    def type_of(self, node: c_ast.Node) -> str:
        if isinstance(node, c_ast.ArrayDecl):
            return f"{self.type_of(node.type)} * {node.dim.value}"
        if isinstance(node, c_ast.FuncDecl):
            return f"CFUNCTYPE({', '.join(self.signature(node))})"
        if not isinstance(node, c_ast.PtrDecl):
            # What is opaque, or not yet defined, can only be pointed to.
            return self.types.get(getattr(node.type, "names", [""])[-1], "None")
        target = self.type_of(node.type)
        if target.startswith("CFUNCTYPE"):
            return target
        if target == "c_char" and "const" in node.type.quals:
            return "c_char_p"
        return "c_void_p" if target == "None" else f"POINTER({target})"

    def signature(self, function: c_ast.FuncDecl) -> list[str]:
        arguments = [self.type_of(parameter.type) for parameter in function.args.params]
        return [self.type_of(function.type), *(name for name in arguments if name != "None")]

    def add_enum(self, name: str, enum: c_ast.Enum) -> None:
        values = {item.name: int(item.value.value) for item in enum.values.enumerators}
        prefix = next(iter(values)).rpartition("_")[0] + "_"
        while not all(key.startswith(prefix) for key in values):
            prefix = prefix[:-1].rpartition("_")[0] + "_"
        words = {key.removeprefix(prefix).lower().replace("_", "-"): n for key, n in values.items()}
        self.types[name] = "c_int32"
        self.lines.append(f"{short(name).upper()} = {words}")

    def add_struct(self, name: str, struct: c_ast.Struct) -> None:
        fields = "".join(
            f"({field.name!r}, {self.type_of(field.type)}), " for field in struct.decls
        )
        body = f"_fields_ = ({fields.strip()})"
        base = f"Sized, init={name + '_init'!r}" if struct.decls[0].name == "size" else "Structure"
        self.types[name] = class_name(name)
        self.lines.append(f"class {class_name(name)}({base}): {body}")

    def add_function(self, name: str, function: c_ast.FuncDecl) -> None:
        result, *arguments = self.signature(function)
        if getattr(function.type.type, "names", None) == ["geodet_status"]:
            self.lines.append(f"{short(name)} = checked({', '.join([repr(name), *arguments])})")
        elif not name.endswith("_init"):
            parts = [repr(name), result, *arguments]
            self.lines.append(f"{short(name)} = declare({', '.join(parts)})")

    def add(self, node: c_ast.Node) -> None:
        defined = getattr(node.type, "type", None)
        if isinstance(node.type, c_ast.FuncDecl) and isinstance(node, c_ast.Typedef):
            self.types[node.name] = self.type_of(node.type)
        elif isinstance(node.type, c_ast.FuncDecl):
            self.add_function(node.name, node.type)
        elif isinstance(defined, c_ast.Enum):
            self.add_enum(node.name, defined)
        elif isinstance(defined, c_ast.Struct) and defined.decls:
            self.add_struct(node.name, defined)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    checks = parser.parse_args().check
    module = Module()
    for node in parse_headers().ext:
        module.add(node)
    text = "\n".join(module.lines) + "\n"
    if not checks:
        TARGET.write_text(text)
    elif TARGET.read_text() != text:
        sys.exit(f"{TARGET} does not match the headers; run tools/generate_abi.py")


if __name__ == "__main__":
    main()
