"""`waitline diff`."""

import csv
import io
import json
import random
import shutil
from pathlib import Path

import pytest

from browsing import Page
from harness import ROOT, SANITIZED, WAITLINE, build, measure, mpirun, near, run
from modelled import write_model


def model(path, ranks=2, **options):
    """The keywords in capitals are functions, with their milliseconds a step, perhaps by rank."""
    calls = {name.lower(): options.pop(name) for name in list(options) if name.isupper()}
    return write_model(
        path,
        ranks,
        lambda step, rank: [
            (name.replace("__", "/"), ms[rank] if isinstance(ms, list) else ms)
            for name, ms in calls.items()
        ],
        **options,
    )


def diff(*words, program=SANITIZED):
    return json.loads(run(program, "diff", "--format", "json", *words).stdout)


def changes(answer):
    return [(each["function"], round(each["seconds"], 6)) for each in answer["changes"]]


def test_the_cause_is_blamed_and_not_the_wait():
    answer = diff(model("a", PHYSICS=20, SOLVE=9), model("b", PHYSICS=[20, 30], SOLVE=9))
    assert [answer[key] for key in ("verdict", "base_seconds", "new_seconds")] == [
        "slower",
        pytest.approx(0.6),
        pytest.approx(0.8),
    ]
    assert changes(answer) == [("physics", 0.2)] and not answer["other_changes"]
    assert answer["headline"] == (
        "Slower by 33%: 800 ms against 600 ms before. physics takes 200 ms more on rank 1."
    )
    assert [(each["fate"], each["functions"]) for each in answer["findings"]] == [
        ("new", ["physics"])
    ]


@pytest.mark.parametrize("fixed, came_true", [(25, True), (37, False)])
def test_a_finding_is_gone_and_its_gain_is_checked(fixed, came_true):
    answer = diff(model("a", PHYSICS=[10, 40]), model("b", PHYSICS=fixed))
    assert answer["verdict"] == "faster" and answer["findings"][0]["fate"] == "gone"
    assert answer["predicted_gain_seconds"] == pytest.approx(0.3)
    assert answer["came_true"] is came_true


def test_a_moving_imbalance_is_named_though_no_sum_changes():
    write_model("a", 2, lambda step, rank: [("push", 10), ("solve", 5)])
    write_model("b", 2, lambda step, rank: [("push", 5 + (step + rank) % 2 * 10), ("solve", 5)])
    assert changes(diff("a", "b")) == [("push", 0.1)]


def test_work_that_only_moved_is_the_same():
    answer = diff(model("a", PACK=2, SOLVE=30), model("b", PACK=4, SOLVE=28))
    assert (
        answer["verdict"] == "same"
        and "Within the run, pack takes 40.0 ms more" in answer["headline"]
    )


def test_functions_are_matched_across_builds():
    model("a", STEP=2, STEP__FLUX=6, STEP__FLUX__LIMIT=2, OLD_SOLVE=10, CHECK__SUM=3, CHECK=1)
    model("b", STEP=12, NEW_SOLVE=7, CHECK=1, DUMP__PACK=1, DUMP=4)
    answer = diff("a", "b")
    assert [
        (each["function"], round(each["seconds"], 6), each["status"], sorted(each["includes"]))
        for each in answer["changes"]
    ] == [
        ("dump", 0.08, "added", []),
        ("new_solve", -0.06, "renamed", []),
        ("sum", -0.06, "removed", []),
        ("step", 0.04, "kept", ["flux", "limit"]),
        ("pack", 0.02, "added", []),
    ]
    assert answer["changes"][1]["base_function"] == "old_solve"


def test_lines_in_names_may_move():
    for path, line, ms in (("a", 10, 5), ("b", 20, 8)):
        regions = [
            (f"solve/!$omp for @app.c:{line}", 3),
            (f"solve/!$omp for @app.c:{line + 10}", ms),
        ]
        write_model(path, 2, lambda step, rank: regions)
    ((_, seconds),) = changes(diff("a", "b"))
    assert seconds == 0.06


def test_builds_by_other_compilers_and_profiles():
    measure(build("turns.c"), "serial", ranks=2, mode="profile").path.rename("a")
    measure(build("turns.c", clang=True), "phases", ranks=2).path.rename("b")
    answer = diff("a", "b")
    assert answer["verdict"] == "slower" and answer["changes"][0]["function"] == "push"
    assert answer["changes"][0]["rank"] == 1 and near(answer["changes"][0]["seconds"], 0.78)
    notes = " ".join(answer["notes"])
    assert not answer["findings"] and "findings are not compared" in notes
    assert "arguments differ: serial in a, and phases in b" in notes
    assert "a profile with hooks in a, and a trace with hooks in b" in notes


def test_a_function_that_one_run_throttled_counts_as_its_caller():
    for path, throttle in (("a", "on"), ("b", "off")):
        run(build("patched.c"), output=path, throttle=throttle, mode="profile")
    answer = diff("a", "b")
    listed = answer["changes"] + answer["other_changes"]
    folded = {name for each in listed for name in each["includes"]}
    assert folded and not folded & {each["function"] for each in listed}


def write_side(name, seed, slower=0):
    """A thousand small functions have their noise too."""
    dice = random.Random(seed)
    calls = [("solve", 30), ("physics", 8 + slower), *((f"f{n}", 0.01) for n in range(1000))]
    write_model(name, 1, lambda step, rank: calls, steps=2, noise=0.02, seed=dice.random())
    return name


def test_noise_is_no_change_and_a_regression_is_found():
    """Saved runs are quick to read, so each is compared with many."""
    run(WAITLINE, "diff", "--save", "slow", *(write_side(f"s{n}", n, 4.9) for n in range(3)))
    for side in range(6):
        runs = (write_side(f"{side}.{n}", 10 * side + n) for n in range(3))
        run(WAITLINE, "diff", "--save", side, *runs)
        found = diff(side, "slow", program=WAITLINE)
        assert (found["verdict"], found["changes"][0]["function"]) == ("slower", "physics")
    answers = [diff(old, new, program=WAITLINE) for new in range(6) for old in range(new)]
    assert [(each["verdict"], each["changes"]) for each in answers] == [("same", [])] * 15
    assert {each["noise_from"] for each in answers} == {"runs"}
    assert Path("slow").stat().st_size < 100_000


def test_one_run_a_side_says_what_could_have_been_seen():
    for path, noise in (("quiet", 0.01), ("loud", 0.3)):
        for seed in "ab":
            dice = random.Random(seed)
            write_model(
                path + seed, 1, lambda *at: [("solve", dice.gauss(20, 20 * noise))], steps=40
            )
    quiet, loud = diff("quieta", "quietb"), diff("louda", "loudb")
    assert quiet["noise_from"] == "steps" and quiet["verdict"] == loud["verdict"] == "same"
    assert 1 <= quiet["detectable_percent"] < 4 < 30 < loud["detectable_percent"]
    assert "would have been seen" in quiet["headline"] and quiet["headline"].startswith("The same")
    assert loud["headline"].startswith("Too noisy to tell")
    assert diff(model("a", steps=2, A=9), model("b", steps=2, A=9))["noise_from"] == "assumed"


def test_a_pattern_that_both_runs_have_is_no_noise():
    for path, ms in (("a", 19), ("b", 21)):
        write_model(path, 1, lambda step, rank: [("solve", ms + 90 * (step % 7 == 3))], steps=41)
    assert diff("a", "b")["verdict"] == "slower"


def test_one_slow_step_in_every_new_run_is_no_noise():
    for name in "abcdef":
        write_model(name, 1, lambda step, rank: [("io", 20 + 120 * (step == 9 and name > "c"))])
    assert changes(diff(*"abc", "--against", *"def")) == [("io", 0.12)]


def test_a_change_that_only_fills_a_wait_is_no_cause():
    model("a", PHYSICS=[10, 15], IO=3, HALO=2), model("b", PHYSICS=[10, 15], IO=[3, 4], HALO=[6, 2])
    answer = diff("a", "b")
    assert changes(answer) == [("io", 0.02)] and answer["other_changes"][0]["function"] == "halo"


def test_a_finding_that_remains_has_its_new_figures():
    (finding,) = diff(model("a", PHYSICS=[10, 20]), model("b", PHYSICS=[10, 40]))["findings"]
    assert finding["fate"] == "remains" and finding["gain_seconds"] == pytest.approx(0.3)


def test_the_gate():
    model("a", SOLVE=19), model("b", SOLVE=21)
    result = run(SANITIZED, "diff", "--fail-above", "9.5%", "a", "b", status=3)
    assert result.stdout.startswith("Slower by 10%") and "above the limit of 9.5%" in result.stderr
    assert run(SANITIZED, "diff", "--fail-above", 11, "a", "b").stderr == ""
    assert run(SANITIZED, "diff", "--fail-above", 5, "b", "--against=a").stdout.startswith("Faster")


def test_windows_and_their_baselines():
    write_model("a", 2, lambda step, rank: [("solve", 9)])
    write_model("b", 2, lambda step, rank: [("solve", 9 if step < 10 else 19)])
    assert diff("--steps", "0-9", "a", "b")["verdict"] == "same"
    run(SANITIZED, "diff", "--steps", "10-19", "--save", "late.json", "a")
    assert changes(diff("--steps", "10-19", "late.json", "b")) == [("solve", 0.1)]
    assert "cannot be cut" in run(SANITIZED, "diff", "--to", 1, "late.json", "b", status=2).stderr
    assert "b of the whole run" in run(SANITIZED, "diff", "late.json", "b", status=2).stderr
    assert (
        "would overwrite"
        in run(SANITIZED, "diff", "-o", "late.json", "late.json", "b", status=2).stderr
    )


def test_a_baseline_as_users_keep_it():
    model("a", PHYSICS=[10, 40]), model("b", PHYSICS=25)
    run(SANITIZED, "diff", "--save", "base.json", "a")
    text = Path("base.json").read_text()
    expected = run(SANITIZED, "diff", "a", "b").stdout
    for variant in (
        text,
        "\ufeff" + text.replace("\n", "\r\n"),
        json.dumps(json.loads(text), indent=4),
    ):
        Path("kept").write_text(variant)
        assert run(SANITIZED, "diff", "kept", "b").stdout == expected
    for variant, message in [
        (text[:300], "is damaged in line"),
        (text.replace('"format_version": 1', '"format_version": 2'), "of version 2"),
        (text.replace('"ranks": 2', '"ranks": -2'), "damaged in its run 1"),
        ("{}", "no baseline"),
    ]:
        Path("kept").write_text(variant)
        assert message in run(SANITIZED, "diff", "kept", "b", status=1).stderr


def test_a_baseline_with_any_numbers_does_no_harm():
    model("a", OUTER__PHYSICS=[10, 40], SOLVE=3), model("b", OUTER=25, OTHER=3)
    run(SANITIZED, "diff", "--save", "base.json", "a")
    words = Path("base.json").read_text().split(" ")
    places = [place for place, word in enumerate(words) if word.lstrip("[")[:1].isdigit()]
    dice = random.Random(1)
    for _ in range(25):
        changed = list(words)
        for place in dice.sample(places, 2):
            number = changed[place].strip("[],}\n")
            changed[place] = changed[place].replace(
                number, dice.choice(["0", "1", "-1", "1e17"]), 1
            )
        Path("kept").write_text(" ".join(changed))
        assert run(SANITIZED, "diff", "kept", "b", status=None).returncode in (0, 1)


def test_names_stay_text(browser):
    names = ["<img src=x onerror=alert(1)>", "=a|b`c*d*_e_[f](g)@h #1 \x1b[2J"]
    for path, ms in (("a", 5), ("b", 9)):
        write_model(path, 2, lambda step, rank: [(name, ms) for name in names])

    def shown(kind):
        return run(SANITIZED, "diff", "--format", kind, "a", "b").stdout

    assert [row[0] for row in csv.reader(io.StringIO(shown("csv")))][1:] == [
        names[0],
        "'" + names[1],
    ]
    assert "\x1b" not in shown("text") + shown("markdown")
    rows = [line for line in shown("markdown").splitlines() if line.startswith("|")]
    assert {line.replace("\\|", "").count("|") for line in rows} == {7}
    assert rows[-2].endswith(r"| \<img src=x onerror=alert(1)\> |") and "@" not in rows[-1]
    assert r"=a\|b\`c\*d\*\_e\_\[f\](g)" in rows[-1]
    Path("page.html").write_text(shown("html"))
    page = Page(browser, "page.html", is_explorer=False)
    assert names[0] in page.one("table").text and not page.all("img, script")
    assert page.one("h1").text.startswith("Slower by 73%") and len(page.all(".signed")) == 2
    page.assert_quiet()


def test_runs_that_cannot_be_compared():
    model("a", SOLVE=9, PUSH=1), model("b", SOLVE=9, PUSH=1), model("c", 3, SOLVE=9, PUSH=1)
    model("unnamed", steps=7, MESH=1, PLOT=1)
    shutil.copytree("a", "torn")
    Path("torn/traces/1.evt").write_bytes(b"torn")
    mpirun(2, build("turns.c"), "killed", output="killed", status=None)
    mpirun(2, build("messages.c"), "late", output="other")
    for words, status, message in [
        ("a", 2, "name BASE NEW"),
        ("a b c", 2, "name BASE NEW"),
        ("a --against", 2, "name BASE NEW"),
        ("a ./a --against b", 2, "./a is named twice"),
        ("a a/traces.otf2 --against b", 2, "named twice"),
        ("a unnamed", 1, "different programs"),
        ("--fail-above x a b", 2, "takes a percentage"),
        ("a c --against b", 1, "a and c are no repeats of one run"),
        ("a missing --against b", 1, "missing"),
        ("a torn --against b", 1, "torn cannot be compared, since a part of it is damaged"),
        ("a killed", 1, "killed cannot be compared, since it did not run to its end"),
        ("a other", 1, "different programs"),
    ]:
        result = run(SANITIZED, "diff", *words.split(), status=status)
        assert message in result.stderr and len(result.stderr.splitlines()) == 1, words
    assert "The ranks differ: 2 before, and 3 now" in " ".join(diff("a", "c")["notes"])


def test_another_tool_s_trace_is_the_same_as_itself():
    shutil.copytree(ROOT / "tests/reference/hybrid", "a")
    answer = diff("a", "a/traces.otf2")
    assert answer["verdict"] == "same" and not answer["changes"] + answer["other_changes"]
