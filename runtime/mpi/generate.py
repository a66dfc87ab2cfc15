"""Generates the MPI wrappers from functions.table and the installed library's own prototypes.

Usage: generate.py TABLE PREPROCESSED_MPI_H OUTPUT_DIRECTORY
"""

import fnmatch
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

TYPE_WORDS = {"const", "int", "char", "void", "long", "double", "unsigned"}
KEYS = {"role", "flags", "before", "failed", "after", "always"}


@dataclass
class Meaning:
    """One entry of the table."""

    names: list[str] = field(default_factory=list)
    keys: dict[str, str] = field(default_factory=dict)

    def has_flag(self, flag: str) -> bool:
        return flag in self.keys.get("flags", "").split()


@dataclass
class Function:
    name: str
    declarations: list[str]
    arguments: list[str]
    request: str
    meaning: Meaning


def read_table(text: str) -> dict[str, Meaning]:
    meanings: dict[str, Meaning] = {}
    meaning = Meaning()
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip() or line.startswith("#"):
            continue
        if not line.startswith(" "):
            functions, _, names = line.partition("(")
            meaning = Meaning(re.findall(r"\w+", names))
            meanings.update(dict.fromkeys(functions.split(), meaning))
            continue
        key, value = line.split(maxsplit=1)
        if key not in KEYS:
            sys.exit(f"functions.table:{number}: unknown key {key}")
        meaning.keys[key] = value
    return meanings


def rename(parameter: str, name: str) -> str:
    """The parameter's declaration under a new name. mpi.h leaves a few of them unnamed."""
    declarator, bracket, dimensions = parameter.partition("[")
    words = re.findall(r"\w+|\*", declarator)
    if words[-1] != "*" and words[-1] not in TYPE_WORDS and not words[-1].startswith("MPI_"):
        words.pop()
    return f"{' '.join(words)} {name}{bracket}{dimensions}"


def describe(name: str, parameters: str, meaning: Meaning) -> Function:
    function = Function(name, [], [], "", meaning)
    for index, parameter in enumerate(part.strip() for part in parameters.split(",")):
        if parameter in ("void", "..."):
            function.declarations.append(parameter)
            continue
        is_named = index < len(meaning.names)
        argument = meaning.names[index] if is_named else f"argument{index}"
        function.declarations.append(rename(parameter, argument))
        function.arguments.append(argument)
        if not is_named and re.match(r"MPI_Request ?\*", parameter):
            function.request = argument
    return function


def read_functions(header: str, meanings: dict[str, Meaning]) -> list[Function]:
    functions = {}
    for name, parameters in re.findall(r"\bint\s+PMPI_(\w+)\s*\(([^()]*)\)", header):
        matches = (meanings[key] for key in meanings if fnmatch.fnmatchcase(name, key))
        meaning = next(matches, Meaning())
        if not meaning.has_flag("skipped"):
            functions[name] = describe(name, " ".join(parameters.split()), meaning)
    return [functions[name] for name in sorted(functions)]


def wrapper(function: Function) -> str:
    name, keys = function.name, function.meaning.keys
    declarations = ", ".join(function.declarations)
    arguments = ", ".join(function.arguments)
    real = f"REAL_MPI({name})({arguments})"
    begin = "call_begin_poll" if "failed" in keys else "call_begin"
    lines = [
        "__attribute__((flatten))" if function.meaning.has_flag("hot") else "",
        f"EXPORT int PMPI_{name}({declarations})",
        "{",
        "    process_start();" if function.meaning.has_flag("starts") else "",
        "    struct call call;",
        f"    if (!{begin}(&call, FUNCTION_{name}, CALLER))",
        f"        return {real};",
        f"    call.request = {function.request};" if function.request else "",
        f"    {keys['before']};" if "before" in keys else "",
        "    call_out(&call);",
        f"    int result = {real};",
        "    if (!call_back(&call, result))",
        "        return result;",
    ]
    if "failed" in keys:
        lines += [
            f"    if (!call_poll_found(&call, result != MPI_SUCCESS || !({keys['failed']})))",
            "        return result;",
        ]
    lines += [
        f"    if (result == MPI_SUCCESS) {{ {keys['after']}; }}" if "after" in keys else "",
        f"    {keys['always']};" if "always" in keys else "",
        "    call_end(&call);",
        "    return result;",
        "}",
        f"EXPORT int MPI_{name}({declarations})",
        "{",
        "    plain_caller = (uintptr_t)__builtin_return_address(0);",
        f"    __typeof__(&PMPI_{name}) layer = mpi_layer(FUNCTION_{name});",
        f"    return (layer ? layer : PMPI_{name})({arguments});",
        "}",
    ]
    return "\n".join(line for line in lines if line) + "\n\n"


def list_entry(function: Function) -> str:
    meaning = function.meaning
    role = meaning.keys.get("role", "FUNCTION")
    kept = int(meaning.has_flag("kept"))
    internal = int(meaning.has_flag("internal"))
    return f"    X({function.name}, {role}, {kept}, {internal})"


def main(table: str, header: str, output: str) -> None:
    functions = read_functions(Path(header).read_text(), read_table(Path(table).read_text()))
    banner = "/* Generated from functions.table and mpi.h. */\n"
    entries = " \\\n".join(map(list_entry, functions))
    Path(output, "mpi_functions.h").write_text(
        f"{banner}#pragma once\n/* X(name, role, is kept, is internal) */\n"
        f"#define MPI_FUNCTIONS(X) \\\n{entries}\n"
    )
    Path(output, "mpi_wrappers.c").write_text(
        f'{banner}#include "runtime/mpi/wrappers.h"\n\n' + "".join(map(wrapper, functions))
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
