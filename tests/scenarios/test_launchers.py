"""Launchers, as their variables show them. tests/matrix has the real ones that can be installed."""

import os
import pty
import re
import subprocess
from pathlib import Path

import pytest

from harness import BUILD, WAITLINE, Analysis, build, measure, plain, run
from test_machines import elsewhere

SLURM = "SLURM_JOB_ID=5 SLURM_STEP_ID={job} SLURM_STEP_NUM_TASKS=2 SLURM_PROCID={rank}"
OUTER_SLURM = "SLURM_JOB_ID=5 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=1 SLURM_PROCID=0 PMIX_RANK=0"
LAUNCHERS = {
    "open-mpi": "OMPI_COMM_WORLD_RANK={rank} OMPI_COMM_WORLD_SIZE=2 OMPI_MCA_ess_base_jobid={job}",
    "pmix": "PMIX_RANK={rank} SLURM_STEP_NUM_TASKS=2 PMIX_NAMESPACE={job}",
    "pmi": "PMI_RANK={rank} PMI_SIZE=2 PMI_JOBID={job}",
    "srun": SLURM,
    "pals": "PALS_RANKID={rank} PALS_LOCAL_RANKID=0 PALS_APID={job} PBS_JOBID=5",
    "aprun": "ALPS_APP_PE={rank} ALPS_APP_ID={job} PBS_JOBID=5",
    "flux": OUTER_SLURM + " FLUX_URI=x FLUX_TASK_RANK={rank} FLUX_JOB_SIZE=2 FLUX_JOB_ID=f{job}",
    "intel": OUTER_SLURM + " MPI_LOCALRANKID=0 PMI_RANK={rank} PMI_SIZE=2 I_MPI_HYDRA_UUID={job}",
    "mpirun_rsh": "MPIRUN_RANK={rank} MPIRUN_NPROCS=2 MPIRUN_ID={job}",
}


def as_rank(variables, *words, **values):
    """It has a parent of its own, so only the variables can tell which job it belongs to."""
    return run("sh", "-c", '"$@"; true', "sh", "env", *variables.format(**values).split(), *words)


def run_job(variables, job, calls):
    program = [build("truth.c"), "many_calls"]
    for rank in (1, 0):
        as_rank(variables + " WAITLINE_OUTPUT=e", *program, calls + rank, rank=rank, job=job)


def visits(experiment="e"):
    return [Analysis(experiment).visits("*;tiny", rank=rank) for rank in (0, 1)]


def leave_unfinished(variables, job, calls=9):
    program = [build("truth.c"), "many_calls", calls]
    as_rank(variables + " WAITLINE_OUTPUT=e", *program, rank=1, job=job)
    assert Path("e/raw").exists()


@pytest.mark.parametrize("name", LAUNCHERS)
def test_each_launcher_s_variables(name):
    leave_unfinished(LAUNCHERS[name], job=6)
    run_job(LAUNCHERS[name], job=7, calls=1)
    assert visits() == [1, 2] and len(list(Path().glob("e.*"))) == 1


@pytest.mark.parametrize("name", ["srun", "pmix", "pmi", "pals"])
def test_a_requeued_job_is_another_job(name):
    leave_unfinished(LAUNCHERS[name], job=7)
    run_job(LAUNCHERS[name] + " SLURM_RESTART_COUNT=1", job=7, calls=3)
    assert visits() == [3, 4]


def test_a_job_with_an_earlier_one_s_id_is_recorded_beside_it():
    """Hydra's is a port, which a site may fix."""
    leave_unfinished(LAUNCHERS["pmi"], job=7)
    leave_unfinished(LAUNCHERS["pmi"], job=7, calls=5)
    assert Analysis("e").visits("*;tiny") == 9 and Analysis("e.1").visits("*;tiny") == 5


def test_spawned_processes_are_another_job():
    as_rank(LAUNCHERS["intel"], build("truth.c"), "many_calls", 1, rank=0, job=7)
    as_rank(LAUNCHERS["intel"] + " PMI_SPAWNED=1", build("truth.c"), "many_calls", 2, rank=1, job=7)
    assert sorted(Analysis(path).visits("*;tiny") for path in os.listdir()) == [1, 2]


def test_a_rank_s_second_program_has_an_experiment_of_its_own():
    Path("second").symlink_to(build("truth.c"))
    for rank in (0, 1):
        for calls, program in enumerate([build("truth.c"), "./second"], 1):
            as_rank(SLURM, program, "many_calls", calls, rank=rank, job=1)
    assert visits("waitline_truth_2_trace") == [1, 1]
    assert visits("waitline_second_2_trace") == [2, 2]


def test_a_batch_script_is_no_rank():
    analysis = measure(build("truth.c"), "many_calls", 1, SLURM_PROCID=3, SLURM_JOB_ID=7)
    assert analysis.visits("*;tiny", rank=0) == 1


@pytest.mark.parametrize("is_shell", [True, False])
def test_a_shell_on_a_terminal_is_no_rank(is_shell):
    """A step that is started from that shell inherits its variable, but has no terminal."""
    _, terminal = pty.openpty()
    variables = SLURM.format(job=0, rank=0) + " SLURM_PTY_PORT=1 SLURM_TASK_PID=$$"
    line = f"{variables} setsid -w {build('truth.c')} many_calls 1; exit $?"
    subprocess.run(["sh", "-c", line], stdin=terminal if is_shell else subprocess.PIPE, check=True)
    assert os.listdir() == [f"waitline_truth_{1 if is_shell else 2}_trace"]


@pytest.mark.parametrize("output", [[], ["--output", "e"]])
def test_each_run_of_a_script_is_reported(output):
    runs = [f"mpirun -n 2 {plain('messages.c')} late"] * 2
    Path("job.sh").write_text("\n".join([*runs, f"{build('truth.c')} many_calls 1"]))
    result = run(WAITLINE, "run", *output, "sh", "job.sh", TMPDIR=Path().absolute())
    assert re.findall(r"^Run (\d) of 3:\n(\w+)", result.stdout, re.M) == [
        ("1", "messages"),
        ("2", "messages"),
        ("3", "truth"),
    ]
    assert len(list(Path().glob("*/report.html"))) == 3 and not list(Path().glob(".waitline*"))


def test_the_ranks_need_not_see_the_temporary_directory():
    """It is the only place that can be written besides the experiment's."""
    for name in ("private", "gone", "results"):
        Path(name).mkdir()
    here = Path().absolute()
    rank = elsewhere(f"mount -t tmpfs none {here}/private")
    command = [WAITLINE, "run", "--output", here / "results/e", "sh", "-c", '"$@"; true', "sh"]
    command += [*rank, build("truth.c")]
    line = 'cd gone && rmdir ../gone && exec "$@" many_calls 1'
    result = run("sh", "-c", line, "sh", *command, TMPDIR=here / "private")
    assert result.stdout.startswith("truth")


def test_the_analyzer_needs_no_mpi():
    libraries = run("ldd", BUILD / "libexec/waitline/waitline-analyzer").stdout
    assert "mpi" not in libraries
    # An MPI that is loaded later may need its own of these.
    assert "libxml2" not in libraries and "libstdc++" not in libraries
    run(BUILD / "tests/generate", "e", 4, 100)
    command = ["WAITLINE_MPI_LIBRARY=libnone.so", WAITLINE, "analyze", "e"]
    first, second = (as_rank(LAUNCHERS["pmi"], *command, rank=rank, job=1) for rank in (0, 1))
    assert first.stdout == run(WAITLINE, "analyze", "e").stdout
    assert "one process does all the work" in first.stderr and "libnone.so" in first.stderr
    assert second.stdout + second.stderr == ""
