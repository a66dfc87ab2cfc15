"""The scenarios that depend on the MPI library, under the libraries besides the usual one."""

import json
import os
import signal
from pathlib import Path

import pytest

from harness import (
    BUILD,
    WAITLINE,
    Analysis,
    build,
    events,
    finish,
    measure,
    mpirun,
    near,
    observe,
    plain,
    run,
    wait_until,
)
from other_mpis import mpi, need_function  # noqa: F401
from test_dying import launch, progress, recovered
from test_machines import elsewhere
from test_mpi import (  # noqa: F401
    test_a_function_that_the_library_lacks_does_not_seem_to_exist,
    test_a_neighbourhood_collective_waits_for_its_sources_only,
    test_a_nonblocking_collective_waits_where_it_completes,
    test_a_pause_pairs_no_message_wrongly,
    test_collective_byte_counts,
    test_each_message_appears_once,
    test_every_function_is_in_the_table_as_mpi_h_declares_it,
    test_every_kind_of_communicator_gives_world_ranks,
    test_fortran_bindings,
    test_one_sided_transfers,
    test_probes_take_the_wait,
    test_sections_of_arrays_add_no_calls,
    test_threads_keep_their_own_events,
)
from test_places import test_fortran_calls_have_their_lines  # noqa: F401
from test_planted_waits import (  # noqa: F401
    test_a_pause_misnumbers_nothing,
    test_a_planted_wait_is_found_with_its_cause,
)
from test_reference import test_planted_waits_are_found_live  # noqa: F401
from test_run import files, test_waits_and_causes_without_hooks  # noqa: F401
from test_truth import (  # noqa: F401
    test_a_tag_that_only_the_leaders_pass,
    test_messages_from_callbacks,
)

pytestmark = pytest.mark.usefixtures("mpi")


def newer(scenario, *arguments, needs="MPI_Isendrecv", flags=()):
    need_function(needs)
    analysis = measure(build("mpi4.c", *flags), scenario, *arguments, ranks=2)
    assert analysis.data["run"]["complete"] and analysis.data["run"]["ranks"] == 2
    return analysis


def assert_waits(analysis, metric, call):
    analysis.assert_all_matched()
    assert near(analysis.sum(metric, f"*;{call}", 0), 0.5)
    assert near(analysis.data["seconds"]["waiting"], 0.25)
    assert any("on rank 1" in found["headline"] for found in analysis.findings)


def test_isendrecv():
    analysis = newer("isendrecv")
    assert_waits(analysis, "late_sender", "MPI_Wait")
    assert analysis.messages() == {(0, 1): (3, 36), (1, 0): (3, 36)}
    assert analysis.sum("bytes_received") == 72


def test_isendrecv_from_any_source_is_right_or_said_to_be_unknown():
    analysis = newer("wildcard")
    if "with a wildcard" in analysis.notes:
        assert analysis.sum("late_sender") == analysis.counts["messages_matched"] == 0
    else:
        assert_waits(analysis, "late_sender", "MPI_Wait")


def test_persistent_collectives():
    analysis = newer("persistent")
    assert_waits(analysis, "wait_nxn", "MPI_Wait")
    assert analysis.counts["collectives_matched"] == 4
    ends = events("e", "NON_BLOCKING_COLLECTIVE_COMPLETE")
    assert sorted((end["Operation"], end["Sent"]) for end in ends) == [
        *[("ALLREDUCE", 16)] * 4,
        ("BCAST", 0),
        ("BCAST", 8),
    ]


def test_a_persistent_neighbourhood_collective():
    analysis = newer("neighbours")
    assert_waits(analysis, "wait_nxn", "MPI_Wait")


def test_partitioned_messages():
    analysis = newer("partitioned")
    assert_waits(analysis, "late_sender", "MPI_Wait")
    assert analysis.messages() == {(1, 0): (4, 72)}
    assert analysis.sum("bytes_sent", "*;MPI_Pready_list") == 64


def test_a_partitioned_message_to_oneself():
    analysis = newer("alone")
    analysis.assert_all_matched()
    assert analysis.counts["messages_matched"] == 2


def test_large_counts():
    analysis = newer("large", needs="MPI_Send_c", flags=["-DWITH_LARGE_COUNTS"])
    assert_waits(analysis, "late_sender", "MPI_Recv_c")
    assert analysis.messages() == {(1, 0): (1, 24)}
    gathers = [end for end in events("e", "MPI_COLLECTIVE_END") if end["Operation"] == "ALLGATHERV"]
    assert sorted((end["Sent"], end["Received"]) for end in gathers) == [(8, 12), (16, 12)]


@pytest.mark.parametrize("arguments", [["plain", "session"], ["library"], ["library", "session"]])
def test_sessions(arguments):
    analysis = newer(*arguments, needs="MPI_Session_init")
    assert_waits(analysis, "late_sender", "MPI_Sendrecv")
    assert near(analysis.data["efficiency"]["parallel"], 0.5)


def test_a_session_starts_the_recording_of_a_preloaded_program():
    need_function("MPI_Session_init")
    analysis = observe("mpirun", "-n", 2, plain("mpi4.c"), "plain", "session")
    assert_waits(analysis, "late_sender", "MPI_Sendrecv")


def test_the_library_s_own_calls_for_file_io_are_not_the_program_s():
    analysis = measure(build("files.c"), "parallel", ranks=2)
    assert files() == {("shared.dat", 0): (800, 4500), ("shared.dat", 1): (800, 4501)}
    assert not analysis.paths("*MPI_*;MPI_*")


@pytest.mark.parametrize("is_wrapped", [True, False])
def test_a_killed_job(is_wrapped):
    how = {} if is_wrapped else {"prefix": [WAITLINE, "run"], "wrapper": None}
    job = launch(2, "cycle", **how)
    wait_until(lambda: "Deadlock" in Analysis().told())
    for rank in range(2):
        try:
            os.kill(progress(rank)[0], signal.SIGKILL)
        except ProcessLookupError:
            pass
    assert finish(job).returncode != 0
    wait_until(lambda: not Analysis().data["run"]["running"])
    analysis = recovered()
    assert analysis.findings[0]["kind"] == "deadlock" and analysis.counts["messages_matched"] == 20
    assert "Rank 1 waits for a message from rank 0 with tag 42." in analysis.told()


def test_waitline_run_inside_the_launcher():
    output = mpirun(2, WAITLINE, "run", plain("messages.c"), "late", output="e").stdout
    assert output.count("messages on 2 ranks") == 1


def test_ranks_with_parents_of_their_own_are_one_job():
    mpirun(2, "sh", "-c", '"$@"; true', "sh", build("messages.c"), "late")
    assert [path.name for path in Path().glob("waitline_*")] == ["waitline_messages_2_trace"]
    Analysis("waitline_messages_2_trace").assert_all_matched()


def test_the_programs_of_one_job_share_an_experiment():
    Path("other").symlink_to(build("messages.c"))
    mpirun(1, build("messages.c"), "late", ":", "-n", 1, "./other", "late")
    (experiment,) = Path().glob("waitline_*")
    Analysis(experiment).assert_all_matched()


def test_ranks_that_are_started_over_ssh():
    """The other nodes are this one, reached through an ssh that keeps no environment."""
    version = run("mpirun", "--version").stdout
    if version.startswith("slurm"):
        pytest.skip("srun uses no ssh")
    Path("ssh").write_text(
        '#!/bin/sh\nwhile [ "${1#-}" != "$1" ]; do shift; done; shift\n'
        'exec env -i PATH="$PATH" HOME="$HOME" sh -c "$*"\n'
    )
    Path("ssh").chmod(0o755)
    ssh = Path("ssh").absolute()
    options = ["-launcher", "ssh", "-launcher-exec", ssh, "-iface", "lo"]
    options += ["-hosts", "127.0.0.2,127.0.0.3"]
    network = []
    if "Open MPI" in version:
        # Its daemons will not talk over the loopback interface.
        options = ["--prtemca", "plm_ssh_agent", ssh, "--host", "other-node:2", "-x", "HOME"]
        setup = ["link add name va type veth peer name vb", "address add 10.0.0.1/24 dev va"]
        setup += [f"link set {name} up" for name in ("lo", "va", "vb")]
        network = elsewhere(" && ".join(f"ip {line}" for line in setup), "--net")
    command = ["--mode", "profile", "mpirun", *options, "-n", 2, plain("messages.c"), "late"]
    assert "messages on 2 ranks" in run(*network, WAITLINE, "run", *command).stdout
    assert Analysis("waitline_messages_2_profile").messages()[0, 1] == (1, 4)


def test_a_bad_setting_is_said_once():
    result = mpirun(3, build("truth.c"), "many_calls", 1, output="e", memory="much")
    assert result.stderr.count("waitline:") == 1


def test_the_analyzer_on_several_processes():
    run(BUILD / "tests/generate", "e", 8, 500, 5)
    command = [WAITLINE, "analyze", "--format", "json", "e"]
    shared = mpirun(3, *command)
    assert shared.stderr == "" and json.loads(shared.stdout) == json.loads(run(*command).stdout)


def test_the_analyzer_in_a_rank_s_script():
    run(BUILD / "tests/generate", "e", 2, 100)
    script = f'"$@" && WAITLINE_MPI_LIBRARY=$NAMED {WAITLINE} analyze e; exit $?'
    named = "none" if "PMIX_RANK" in mpirun(1, "env").stdout else ""
    result = mpirun(2, "sh", "-c", script, "sh", plain("messages.c"), "late", NAMED=named)
    assert result.stdout.count("on 2 ranks") == 2
