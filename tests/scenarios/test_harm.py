"""The measured program runs as it does alone."""

import re
import shlex
import shutil
import struct
from pathlib import Path

import pytest

from harness import (
    BUILD,
    PROGRAMS,
    WAITLINE,
    Analysis,
    assert_valid,
    build,
    denying,
    measure,
    observe,
    plain,
    run,
    sampled,
)
from test_functions import AFTER_INLINING, ON_ARM, SOURCE, each_compiler, each_hook

RUNTIME = BUILD / "lib/waitline/libwaitline.so.1"
RECORD_SAMPLE, RECORD_PLACE, RECORD_SHARED, RECORD_BY_KEY = 14, 18, 0x101, 0x200
BOUND_EARLY = "-Wl,-z,now"  # The loader's lazy binding takes more stack than Waitline does.


def stepping(how, *arguments, **settings):
    analysis = measure(build("stepping.c", BOUND_EARLY, **how), *arguments, **settings)
    return analysis, *map(int, analysis.output.split())


def need_on_arm(compiler: str, version: int, lack: str) -> None:
    if ON_ARM and int(run(compiler, "-dumpversion").stdout.split(".")[0]) < version:
        pytest.skip(f"on aarch64, {compiler} before {version} {lack}")


def need_exact_unwind_data(how: dict[str, object]) -> None:
    if how.get("clang"):
        need_on_arm("clang", 15, "describes a frame only at its calls")


@each_hook
def test_unwind_data_and_the_stack_budget_hold_at_every_instruction(how):
    need_exact_unwind_data(how)
    _, steps, hook_bytes, wrapper_bytes = stepping(how, "unwinds")
    assert steps > 5000
    assert 0 < hook_bytes <= (768 if ON_ARM else 640) and 0 < wrapper_bytes <= 1024


@each_hook
def test_a_sample_at_any_instruction_finds_its_way_to_main(how):
    need_exact_unwind_data(how)
    analysis, steps, *_ = stepping(how, "samples", sample_hz=1)
    taken = analysis.data["samples"]["count"]
    assert taken > 300 and taken + analysis.counts["samples_dropped"] > 0.9 * steps
    assert outermost_frames() == {"main"}


def outermost_frames():
    """Of the sampled stacks: the samples without a parent, each by its first place."""
    data, roots, names = Path("e/summary.bin").read_bytes(), set(), set()
    shared = {}
    while data:
        kind, size, sample, parent = struct.unpack_from("4I", data)
        if kind == RECORD_SHARED:
            shared[data[8:16]] = data[16:size]
        if kind == RECORD_SAMPLE and parent == 0xFFFFFFFF:
            roots.add(sample)
        if kind & ~RECORD_BY_KEY == RECORD_PLACE and sample in roots:
            roots.remove(sample)
            text = data[28:32] + shared[data[32:40]] if kind & RECORD_BY_KEY else data[28:size]
            names.add(text.split(b"\0")[0].decode())
        data = data[size:]
    return names


def check_jumps(how, *arguments):
    analysis, *rounds = stepping(how, *arguments, throttle="off", memory="16k")
    assert min(rounds) > 150
    for source in (analysis, trace_alone()):
        assert source.visits("main;*;jump_from;after;MPI_Barrier") == sum(rounds)
        assert 0.9 < source.sum("time") / analysis.data["run"]["seconds"] < 1.01


@pytest.mark.parametrize("is_unseen", [0, 1])
@each_hook
def test_a_jump_from_any_instruction_of_a_hook(how, is_unseen):
    check_jumps(how, "jumps_from_hooks", is_unseen)


def test_a_jump_from_any_instruction_of_a_wrapper():
    check_jumps(SOURCE, "jumps_from_wrappers")


def trace_alone():
    Path("e/summary.bin").unlink()
    return Analysis()


@each_hook
def test_time_limits_by_a_jump(how):
    analysis = measure(build("unharmed.c", **how), "time_limits", throttle="off", sample_hz=1000)
    assert analysis.visits("main;time_limits;afterwards") == 100
    assert sampled(analysis)["compute"]["max_seconds"] > 0.05


@pytest.mark.parametrize("flags", [(), ("-static-libstdc++",)])
def test_an_exception_from_a_handler(flags):
    analysis = measure(build("thrown.cpp", *flags), throttle="off")
    assert analysis.output == "ok\n" and analysis.visits("main;afterwards();tiny()") == 200


@each_hook
def test_asynchronous_cancellation(how):
    analysis = measure(build("unharmed.c", **how), "cancelled", throttle="off", memory="64k")
    assert analysis.visits("main;cancelled;afterwards") == 300
    assert analysis.data["run"]["complete"]


@pytest.mark.parametrize("flags", [()] if ON_ARM else [(), ("-mred-zone",)])
def test_samples_in_the_return_hook(flags):
    """Objects of version 0.1.0 have a red zone, and unwind data that is wrong at their end."""
    words = run(WAITLINE, "--dry-run", "g++", "-O2", PROGRAMS / "return_hook.cpp").stdout
    run(*shlex.split(words), *flags)
    analysis = measure("./a.out", throttle="off", mode="profile", sample_hz=10000)
    assert analysis.output == "75000000\n" and "add_up(int)" not in outermost_frames()


@pytest.mark.parametrize("how", [SOURCE, AFTER_INLINING], ids=["source", "after-inlining"])
@pytest.mark.parametrize(
    "compiler, flags, name",
    [
        ("gcc", (), "norm"),
        ("gcc", ("-no-pie", "-fno-pie"), "norm"),
        ("gcc", ("-DOWN_RESOLVER",), "squares"),
        ("g++", (), "norm(double const*, int)"),
    ],
)
def test_hooks_in_resolvers(how, compiler, flags, name):
    if name != "squares":
        need_on_arm("gcc", 14, "makes no clones")
    analysis = measure(build("resolvers.c", *flags, compiler=compiler, **how))
    assert analysis.output == "30\n" and analysis.visits(f"main;{name}") == 2


def test_a_resolver_in_a_library_that_is_loaded_later():
    library = build("resolvers.c", "-DOWN_RESOLVER", "-shared", "-fPIC", compiler="gcc")
    Path("main.c").write_text(
        "#include <dlfcn.h>\nint main(int count, char **words) "
        '{ return ((int (*)(void))dlsym(dlopen(words[1], RTLD_NOW), "main"))(); }'
    )
    run(WAITLINE, "gcc", "main.c")
    assert measure("./a.out", library).visits("main;main;squares") == 2


def test_a_program_may_define_any_name_that_is_not_reserved():
    """All of libc's, but for those that a replacement serves and what this program itself uses."""
    parts = ("libc.so.6", "libdl.so.2", "libpthread.so.0")
    libc = [run("gcc", f"-print-file-name={part}").stdout.strip() for part in parts]
    lines = run("nm", "-DP", "--defined-only", *libc).stdout
    names = set(re.findall(r"^([a-z]\w*)@@\S+ [TWi] ", lines, re.M))
    names -= {"malloc", "calloc", "realloc", "free", "puts"}
    assert {"clone", "basename", "sysinfo", "on_exit", "dlsym", "getpid"} < names
    Path("names.c").write_text(
        "".join(f"void {name}(void) {{ __builtin_trap(); }}\n" for name in sorted(names))
    )
    Path("main.c").write_text('int puts(const char *); int main(void) { puts("ok"); }')
    run("gcc", "-c", "-w", "-fno-builtin", "names.c")
    run(WAITLINE, "gcc", "-std=c11", "-rdynamic", "main.c", "names.o")
    for _ in range(2):
        analysis = measure("./a.out", sample_hz=1000)
        assert analysis.output == "ok\n" and analysis.visits("main") == 1
    assert [line for line in run("nm", "-DuP", RUNTIME).stdout.splitlines() if line[0] != "_"] == []


@pytest.mark.parametrize("is_wrapped", [False, True], ids=["run", "wrapped"])
@pytest.mark.parametrize(
    "scenario",
    [
        "loader_error",
        "waits_for_signal",
        "reads_signal",
        "waits_for_own_sigurg",
        "handles_own_sigurg",
        "reads_own_sigurg",
        "changes_signal_stacks",
        "shares_signal_handlers",
        "slow_samples",
        "looks_around",
        "lowest_descriptor",
        "strange_code",
        "loader_is_locked",
    ],
)
def test_the_program_notices_nothing(scenario, is_wrapped):
    run(plain("unharmed.c"), scenario)
    if is_wrapped:
        analysis = measure(build("unharmed.c"), scenario, counters="page-faults")
    else:
        analysis = observe("--sample-hz", 10000, plain("unharmed.c"), scenario)
    assert analysis.data["run"]["complete"]
    has_use = scenario == "reads_signal" or scenario.endswith("own_sigurg")
    assert ("took SIGURG for itself" in analysis.notes) == has_use


@pytest.mark.parametrize("scenario", ["waits_for_signal", "reads_signal", "looks_around"])
def test_nor_when_it_is_sampled_by_a_timer(scenario):
    analysis = observe("--sample-hz", 2000, plain("unharmed.c"), scenario, prefix=denying("perf"))
    assert "taken by a timer" in analysis.notes


@each_hook
def test_small_stacks(how):
    alone = plain("unharmed.c")
    least = next(
        size
        for size in range(2048, 65536, 2048)
        if run(alone, "small_signal_stack", size, status=None).returncode == 0
    )
    program = build("unharmed.c", BOUND_EARLY, **how)
    for scenario in (["small_signal_stack", least], ["small_coroutine"]):
        analysis = measure(program, *scenario, sample_hz=10000, memory="64k")
        assert sampled(analysis)["compute"]["max_seconds"] > 0.02
        assert analysis.visits("*;count_signal") > 0


def test_thread_local_storage_is_not_copied():
    alone = int(run(plain("large_tls.c")).stdout)
    # A copy takes 15,625 kB. With 64 kB pages, the kernel's count moves in steps of 4 MB.
    slack = 8500 if ON_ARM else 4000
    assert int(measure(build("large_tls.c"), sample_hz=200).output) < alone + slack


def test_threads_do_not_run_on_among_destroyed_objects():
    """On a busy machine the plain program loses this race too, now and then."""
    results = [run(build("exit_race.cpp"), output="e", status=None) for _ in range(20)]
    assert sum((result.returncode, result.stdout) == (0, "ok\n") for result in results) >= 15


@pytest.mark.parametrize("hardship", range(5))
def test_an_exit_beside_a_thread_keeps_its_output_and_status(hardship):
    """It has no descriptors left, little or no memory, or no execve."""
    result = run(build("unharmed.c"), "exits_beside_a_thread", hardship, output="e", status=37)
    assert result.stdout == "buffered\nlate 37\n"
    if hardship < 2:
        assert result.stderr == ""
        assert_valid("e")
    assert Analysis().visits("*;exits_beside_a_thread") == 1


def test_memory_is_known_if_the_main_thread_ends_first():
    usage = measure(build("unharmed.c"), "main_ends_first").data["usage"][0]
    assert usage["peak_resident_bytes"] > 500000 and usage["over_time"][-1][2] >= 0.09


HOST = """#include <dlfcn.h>
int main(int count, char **words) {
    int sum = 0;
    while (--count) {
        void *library = dlopen(words[count], RTLD_NOW);
        sum += ((int (*)(void))dlsym(library, "work"))();
        dlclose(library);
    }
    return sum;
}"""


def test_plug_ins_that_each_bring_a_cxx_library():
    Path("host.c").write_text(HOST)
    Path("plug.cpp").write_text(
        'extern "C" int work() { try { try { throw 1; } catch (...) { throw; } } '
        "catch (int value) { return value; } }"
    )
    run("gcc", "host.c")
    for name, flags in (("a.so", ["-static-libstdc++"]), ("b.so", [])):
        run("g++", "-shared", "-fPIC", *flags, "plug.cpp", "-o", name)
    run(WAITLINE, "run", "./a.out", "./a.so", "./b.so", "./a.so", status=3)


def test_a_library_behind_a_wrapper_is_unloaded_and_loaded_again():
    """A large plug-in in between takes the place that libgomp had."""
    Path("host.c").write_text(HOST)
    Path("team.c").write_text('int work(void) { _Pragma("omp barrier") return 1; }')
    Path("large.c").write_text("char space[1 << 18]; int work(void) { return 1; }")
    run("gcc", "host.c")
    run("gcc", "-shared", "-fPIC", "-fopenmp", "team.c", "-o", "team.so")
    run("gcc", "-shared", "-fPIC", "-Wl,-z,nodelete", "large.c", "-o", "large.so")
    run(WAITLINE, "run", "./a.out", "./team.so", "./large.so", "./team.so", status=3)


def test_a_writer_that_cannot_run_changes_no_status():
    for part in ("lib", "libexec"):
        shutil.copytree(BUILD / part, part)
    Path("libexec/waitline/waitline-writer").unlink()
    result = run(
        build("unharmed.c"),
        "exits_beside_a_thread",
        status=37,
        output="e",
        LD_LIBRARY_PATH=Path("lib/waitline").absolute(),
    )
    assert result.stderr.count("\n") == 1 and "Its buffers are kept" in result.stderr
    assert Analysis().data["run"]["complete"]


@each_compiler
@pytest.mark.parametrize("sanitizer", ["address", "thread", "leak", "undefined"])
def test_sanitizers(sanitizer, clang):
    how = {"compiler": "clang" if clang else "gcc", "clang": clang}
    flag = f"-fsanitize={sanitizer}"
    wrapped = measure(build("unharmed.c", flag, **how), "loader_is_locked", sample_hz=1000)
    assert wrapped.visits("compute_a_while;compute") == 1
    analysis = observe(plain("unharmed.c", flag, **how), "loader_is_locked")
    assert analysis.result.stderr == "" and analysis.data["samples"]["count"] > 5


@pytest.mark.parametrize("sanitizer, status", [("leak", 23), ("thread", 66)])
def test_a_sanitizer_still_has_the_last_word(sanitizer, status):
    Path("main.c").write_text(
        """#include <pthread.h>
        #include <stdlib.h>
        #include <unistd.h>
        void *volatile lost;
        void *lose(void *stays) {
            for (int count = 0; count < 100; count++) lost = malloc(8);
            if (stays) pause();
            return 0;
        }
        int main(void) { pthread_t other; pthread_create(&other, 0, lose, &other);
                         usleep(50000); lose(0); }"""
    )
    run(WAITLINE, "gcc", f"-fsanitize={sanitizer}", "main.c")
    run("./a.out", output="e", status=status, ASAN_OPTIONS="", UBSAN_OPTIONS="")
    assert Analysis().visits("main;lose") == 1
