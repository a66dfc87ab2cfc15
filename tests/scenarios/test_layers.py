"""The check of the layers notices each kind of breach."""

import shutil
import sys
from pathlib import Path

import pytest

from harness import ROOT, run


@pytest.mark.parametrize(
    "path, line, complaint",
    [
        ("analyzer/read/events.c", '#include "runtime/core/settings.h"', "must not include"),
        ("analyzer/read/events.c", '#include "analyzer/explain/words.h"', "must not include"),
        ("analyzer/read/events.c", '#include "runtime/writer/translate.h"', "must not include"),
        ("analyzer/explain/losses.c", '#include "analyzer/explain/explain.h"', "a circle"),
        ("runtime/core/emit.c", '#include "runtime/mpi/call.h"', "must not include"),
        ("runtime/core/emit.c", '__asm__("pause");', "belongs in runtime/arch"),
        ("analyzer/novel/idea.c", "", "is in no layer"),
    ],
)
def test_a_breach_is_named(path, line, complaint):
    for top in ("runtime", "analyzer"):
        shutil.copytree(ROOT / top, top)
    check = [sys.executable, ROOT / "tests/lint/layers.py", "."]
    run(*check)
    Path(path).parent.mkdir(exist_ok=True)
    with open(path, "a") as file:
        print(line, file=file)
    assert complaint in run(*check, status=1).stderr
