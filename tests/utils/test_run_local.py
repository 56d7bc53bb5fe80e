import subprocess


def launch(root, *arguments):
    return subprocess.run([root / "utils/run_local.sh", *arguments], capture_output=True, text=True)


def test_each_job_gets_its_number_and_its_arguments_untouched(root, tmp_path):
    awkward = "a b 'c' $(touch ran) JOBS/*"
    logs = tmp_path / "my JOB logs"
    done = launch(root, "--max-jobs-run", "2", "--mem", "2G", "JOB=1:3", logs / "x.JOB.log", "echo", "JOB", awkward)
    assert done.returncode == 0
    for job in (1, 2, 3):
        lines = (logs / f"x.{job}.log").read_text().splitlines()
        assert lines[2] == f"{job} {awkward}"
        assert lines[3].endswith("with status 0")


def test_the_status_has_its_own_line_after_output_that_does_not_end_one(root, tmp_path):
    launch(root, "JOB=1:1", tmp_path / "x.JOB.log", "printf", "no newline")
    assert (tmp_path / "x.1.log").read_text().splitlines()[-2] == "no newline"


def test_a_failure_shows_its_log_and_the_other_jobs_finish(root, tmp_path):
    script = 'echo "the cause, in job $0"; (($0 != 2))'
    done = launch(root, "--max-jobs-run", "1", "JOB=1:3", tmp_path / "x.JOB.log", "bash", "-c", script, "JOB")
    assert done.returncode == 1
    assert "the cause, in job 2" in done.stderr
    assert "job 1" not in done.stderr
    assert "with status 0" in (tmp_path / "x.3.log").read_text()
