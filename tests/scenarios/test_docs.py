"""The manual, the man pages and the completion name every option and setting."""

import re

import pytest

from harness import ROOT, WAITLINE, run


@pytest.mark.parametrize(
    "command",
    ["", *"analyze whatif diff scaling place score report view export collect run".split()],
)
def test_options_are_documented_and_completed(command):
    options = set(
        re.findall(
            r"^  (?:-\w, )?(--[a-z-]+)", run(WAITLINE, *command.split(), "--help").stdout, re.M
        )
    )
    page = (ROOT / "share/man" / f"{'-'.join(['waitline', *command.split()])}.1").read_text()
    assert {
        option for option in options - {"--help"} if option not in page.replace("\\-", "-")
    } == set()
    script = f'''. "$0"; COMP_WORDS=(waitline {command} --); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
                 _waitline; echo "${{COMPREPLY[@]}}"'''
    assert (
        set(run("bash", "-c", script, ROOT / "share/completion/waitline").stdout.split()) == options
    )


def test_settings_are_in_the_manual():
    table = (ROOT / "runtime/core/settings.c").read_text()
    manual = (ROOT / "share/doc/recording.md").read_text()
    variables = set(re.findall(r'"((?:WAITLINE|SCOREP)_[A-Z_]+)"', table))
    assert len(variables) > 12 and {name for name in variables if name not in manual} == set()


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "share/doc").glob("*.md")]:
        for target in re.findall(r"\]\(([^)#]+)", page.read_text()):
            assert target.startswith("https:") or (page.parent / target).exists(), (page, target)
