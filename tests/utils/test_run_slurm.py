import shutil
import subprocess

# Job 2 dies the first time, without a word.
FLAKY = """
echo "$0" >> "$1/ran"
echo "$2 $SLURM_CPUS_PER_TASK $SLURM_MEM_PER_NODE"
(($0 != 2)) || ! mkdir "$1/once" || kill -9 $$
"""


def launch(root, slurm, *arguments):
    return subprocess.run([root / "utils/run_slurm.sh", *arguments], env=slurm, capture_output=True, text=True)


def test_only_the_failed_job_is_run_again(root, slurm, tmp_path):
    awkward, logs = "a b 'c' $(touch ran) *", tmp_path / "100% my $logs"
    done = launch(
        root, slurm, "--mem", "300M", "JOB=1:3", logs / "x.JOB.log", "bash", "-c", FLAKY, "JOB", tmp_path, awkward
    )
    assert done.returncode == 0, done.stderr
    assert sorted((tmp_path / "ran").read_text().split()) == ["1", "2", "2", "3"]
    assert all(f"\n{awkward} 1 300\n" in (logs / f"x.{job}.log").read_text() for job in (1, 2, 3))
    assert "with status 137" in (logs / "x.2.log.before2").read_text()


def test_a_lasting_failure_shows_its_cause_and_a_refusal_is_passed_on(root, slurm, tmp_path):
    done = launch(root, slurm, "--retries", "0", "JOB=1:1", tmp_path / "x.JOB.log", "ls", "the cause")
    assert done.returncode == 1
    assert "the cause" in done.stderr
    done = launch(root, slurm, "--partition", "nowhere", "JOB=1:1", tmp_path / "x.JOB.log", "true")
    assert done.returncode == 1
    assert "nowhere" in done.stderr


def test_a_job_that_squeue_would_not_show_is_waited_for(root, slurm, tmp_path):
    """Slurm hides no partition from its own user, who runs these tests, so a wrapper does the hiding."""
    (wrapper := tmp_path / "squeue").write_text(
        f'#!/bin/sh\ncase "$*" in *--all*) exec {shutil.which("squeue")} "$@";; esac'
    )
    wrapper.chmod(0o755)
    environment = slurm | {"PATH": f"{tmp_path}:{slurm['PATH']}", "SQUEUE_PARTITION": "elsewhere"}
    done = launch(root, environment, "--retries", "0", "JOB=1:1", tmp_path / "x.JOB.log", "sleep", "1")
    assert done.returncode == 0, done.stderr
