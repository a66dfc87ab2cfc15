"""Holds the layers of share/doc/architecture.md, by what each source file includes.

Usage: layers.py ROOT
"""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A folder may include itself, and those before it in its list.
BASE = ["runtime/format", "runtime/support"]
OUTSIDE = [*BASE, "filters"]
SOURCES = ["signals", "python", "sampling", "io", "hooks", "mpi", "openmp", "gpu", "user"]
ANALYZER = """
    shuffle run names cube graph read match passes timeline score analysis replay fixes steps
    placement compare pipeline explain present commands view
"""
LAYERS = [
    [*BASE, *(f"runtime/{name}" for name in ["arch", "system", "attendant", "core", *SOURCES])]
    + ["runtime"],
    [*OUTSIDE, "runtime/arch", "runtime/writer"],
    [*OUTSIDE, "runtime/launcher"],
    [*OUTSIDE, *(f"analyzer/{name}" for name in ANALYZER.split()), "analyzer"],
    [*OUTSIDE, "compiler-wrapper"],
]

# Single headers that a folder may include besides.
FACES = {
    "analyzer/read": [
        f"runtime/writer/{name}.h" for name in ("checksums", "finish", "otf2_errors", "summary")
    ],
    "analyzer/commands": ["runtime/writer/otf2_errors.h"],
    "runtime/launcher": ["runtime/core/settings.h"],
}

# What only runtime/arch may name.
PROCESSOR = re.compile(r"__builtin_ia32|\bR_X86|\bREG_[RE][A-Z0-9]{1,2}\b|cpuid|intrin\.h|CS_ARCH_")
ASSEMBLY = re.compile(r'__asm__[^(]*\(\s*"[^"]')


def folder_of(path: str) -> str:
    parts = Path(path).parent.parts
    return "/".join(parts[:2] if parts[0] in ("runtime", "analyzer") else parts[:1])


def may_include(folder: str, header: str) -> bool:
    return header in FACES.get(folder, []) or any(
        folder in layers and folder_of(header) in layers[: layers.index(folder) + 1]
        for layers in LAYERS
    )


def find_faults(root: Path) -> Iterator[str]:
    modules: dict[str, set[str]] = {}
    for top in ("runtime", "analyzer", "filters", "compiler-wrapper"):
        for file in sorted((root / top).rglob("*.[chS]")):
            path, text = str(file.relative_to(root)), file.read_text()
            folder = folder_of(path)
            if not any(folder in layers for layers in LAYERS):
                yield f"{path}: {folder} is in no layer"
            if folder != "runtime/arch" and (PROCESSOR.search(text) or ASSEMBLY.search(text)):
                yield f"{path}: what depends on the processor belongs in runtime/arch"
            for name in re.findall(r'^#include "(.*)"', text, re.M):
                header = "runtime/arch/arch.h" if name == "arch.h" else name
                if "/" in header and not may_include(folder, header):
                    yield f"{path}: {folder} must not include {header}"
                if top == "analyzer" and header[:-2] != path[:-2]:
                    modules.setdefault(path[:-2], set()).add(header[:-2])
    try:
        graphlib.TopologicalSorter(modules).prepare()
    except graphlib.CycleError as error:
        yield f"a circle: {' < '.join(error.args[1])}"


if __name__ == "__main__":
    faults = list(find_faults(Path(sys.argv[1])))
    sys.exit("\n".join(faults) or 0)
