"""Generates the MPI wrappers from functions.table. It runs on Python 3.6.

Usage: generate.py TABLE OUTPUT_DIRECTORY
"""

import re
import sys
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Dict, Iterator, List, NamedTuple, Tuple

KEYS = {"forms", "role", "flags", "waits", "before", "failed", "after", "always"}
LISTED_FLAGS = ["kept", "internal", "blind"]

# How a parameter of each kind is read from its word: its type, and the conversion.
KINDS = {
    "int": ("int", "(int){}"),
    "count": ("int", "(int){}"),
    "large": ("int64_t", "(int64_t){}"),
    "peer": ("int", "mpi_peer_of({})"),
    "tag": ("int", "mpi_tag_of({})"),
    "handle": ("mpi_handle", "mpi_handle_of({})"),
    "file": ("mpi_handle", "{}"),
    "buffer": ("uintptr_t", "{}"),
    "pointer": ("const void *", "(const void *){}"),
    "ints": ("const int *", "(const int *){}"),
    "status": ("struct status *", "call_status(&call, {})"),
    "statuses": ("struct status *", "call_statuses(&call, {})"),
}


class Function(NamedTuple):
    name: str
    parameters: List[str]  # "" for one that has no name
    keys: Dict[str, str]

    def has_flag(self, flag: str) -> bool:
        return flag in self.keys.get("flags", "").split()

    def is_large(self) -> bool:
        return self.name.endswith("_c")


def read_entries(text: str) -> Iterator[Tuple[str, Dict[str, str]]]:
    """Each entry's head, and its keys."""
    text = re.sub(r"^#.*\n|\\\n", "", text, flags=re.M)
    for head, body in re.findall(r"^([A-Z:+].*)\n((?:    .*\n)*)", text, re.M):
        keys = dict(re.findall(r"(\w+) +(.*)", body))
        if not KEYS.issuperset(keys):
            sys.exit(f"functions.table: {head} has an unknown key")
        yield head, keys


def forms_of(function: Function) -> Iterator[Function]:
    name, parameters, keys = function
    forms = keys.get("forms", "").split()
    keys = {key: code.replace("THIS", f"COLLECTIVE_{name}") for key, code in keys.items()}
    variants = [Function(name, parameters, keys)]
    for form in forms:
        if form in ("I", "R"):
            variants.append(Function(form + name.lower(), [*parameters, "new_request"], keys))
        elif form == "_init":
            variants.append(Function(name + form, [*parameters, "", "new_request"], keys))
    for variant in variants:
        yield variant
        if "_c" in forms:
            yield variant._replace(name=variant.name + "_c")


def with_flag(function: Function, flag: str, patterns: List[str]) -> Function:
    if not any(fnmatchcase(function.name, pattern) for pattern in patterns):
        return function
    flags = f"{function.keys.get('flags', '')} {flag}"
    return function._replace(keys={**function.keys, "flags": flags})


def read_table(text: str) -> Tuple[List[Function], Dict[str, str]]:
    """The functions by name, and the kind of each parameter's name."""
    functions: List[Function] = []
    kinds: Dict[str, str] = {}
    for head, keys in read_entries(text):
        if head.startswith(":"):
            kind, *names = head[1:].split()
            kinds.update(dict.fromkeys(names, kind))
            continue
        if head.startswith("+"):
            flag, *patterns = head[1:].split()
            functions = [with_flag(function, flag, patterns) for function in functions]
            continue
        listed, _, rest = head.partition("(")
        parameters: List[str] = []
        for word in re.findall(r"\w+", rest):
            parameters += [""] * int(word) if word.isdigit() else [word]
        for name in listed.split():
            functions += forms_of(Function(name, parameters, keys))
    return sorted(functions, key=lambda function: function.name), kinds


def kind_of(function: Function, parameter: str, kinds: Dict[str, str]) -> str:
    kind = kinds[parameter]
    return "large" if kind == "count" and function.is_large() else kind


def read_parameters(function: Function, kinds: Dict[str, str], are_statuses: bool) -> Iterator[str]:
    """Declares those that the entry's code uses. A status may be replaced by a stand-in."""
    code = " ".join(function.keys.get(key, "") for key in ("before", "failed", "after", "always"))
    for index, name in enumerate(function.parameters):
        if not name or not re.search(rf"\b{name}\b", code):
            continue
        kind = kind_of(function, name, kinds)
        if kind.startswith("status") == are_statuses:
            type_name, conversion = KINDS[kind]
            yield f"    {type_name} {name} = {conversion.format(f'word{index}')};"
            if are_statuses:
                yield f"    word{index} = (uintptr_t){name};"


def wrapper(function: Function, kinds: Dict[str, str]) -> str:
    name, parameters, keys = function
    words = [f"word{index}" for index in range(len(parameters))]
    declarations = ", ".join(f"uintptr_t {word}" for word in words) or "void"
    arguments = ", ".join(words)
    real = f"((__typeof__(&PMPI_{name}))mpi_real(FUNCTION_{name}))({arguments})"
    begin = "call_begin_poll" if "failed" in keys else "call_begin"
    lines = [
        "__attribute__((flatten))" if function.has_flag("hot") and not function.is_large() else "",
        f"EXPORT int PMPI_{name}({declarations})",
        "{",
        f"    enum {{ IS_LARGE = {int(function.is_large())} }};",
        "    process_start();" if function.has_flag("starts") else "",
        "    struct call call;",
        f"    if (!{begin}(&call, FUNCTION_{name}, CALLER))",
        f"        return {real};",
        *read_parameters(function, kinds, False),
    ]
    if "new_request" in parameters:
        lines += [
            f"    call.request = (const void *)word{parameters.index('new_request')};",
            f"    call.is_persistent = {int('_init' in name)};",
        ]
    lines += [
        f"    {keys['before']};" if "before" in keys else "",
        *read_parameters(function, kinds, True),
        "    call_out(&call);",
        f"    int result = {real};",
        "    if (!call_back(&call, result))",
        "        return result;",
    ]
    if "failed" in keys:
        lines += [
            f"    if (!call_poll_found(&call, result != MPI_SUCCEEDED || !({keys['failed']})))",
            "        return result;",
        ]
    lines += [
        f"    if (result == MPI_SUCCEEDED) {{ {keys['after']}; }}" if "after" in keys else "",
        f"    {keys['always']};" if "always" in keys else "",
        "    call_note_trivial(&call);" if function.has_flag("trivial") else "",
        "    call_end(&call);",
        "    return result;",
        "}",
        f"static __typeof__(PMPI_{name}) first_{name}, *next_{name} = first_{name};",
        f"__attribute__((cold)) static int first_{name}({declarations})",
        "{",
        f"    void *next = mpi_choose_next(FUNCTION_{name}, PMPI_{name}, (void **)&next_{name});",
        f"    return ((__typeof__(&PMPI_{name}))next)({arguments});",
        "}",
        f"EXPORT int MPI_{name}({declarations})",
        "{",
        "    plain_caller = (uintptr_t)__builtin_return_address(0);",
        f"    return LOAD(next_{name})({arguments});",
        "}",
    ]
    return "\n".join(line for line in lines if line) + "\n\n"


def list_entry(function: Function) -> str:
    role = function.keys.get("role", "FUNCTION")
    flags = [f"MPI_FLAG_{flag.upper()}" for flag in LISTED_FLAGS if function.has_flag(flag)]
    return f"    X({function.name}, {role}, {' | '.join(flags) or 0})"


def main(table: str, output: str) -> None:
    functions, kinds = read_table(Path(table).read_text())
    banner = "/* Generated from functions.table. */\n"
    flags = ", ".join(
        f"MPI_FLAG_{flag.upper()} = {1 << bit}" for bit, flag in enumerate(LISTED_FLAGS)
    )
    entries = " \\\n".join(map(list_entry, functions))
    waits = " \\\n".join(
        f"    X({function.name}, {function.keys['waits']})"
        for function in functions
        if "waits" in function.keys
    )
    Path(output, "mpi_functions.h").write_text(
        f"{banner}#pragma once\nenum {{ {flags} }};\n/* X(name, role, flags) */\n"
        f"#define MPI_FUNCTIONS(X) \\\n{entries}\n"
        f"/* X(name, wait role) */\n#define MPI_WAIT_ROLES(X) \\\n{waits}\n"
    )
    Path(output, "mpi_wrappers.c").write_text(
        f'{banner}#include "runtime/mpi/wrappers.h"\n\n'
        + "".join(wrapper(function, kinds) for function in functions)
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
