import shutil

from support import ROOT, run_grader


def test_the_first_refactory_rubric_passes_verify_on_its_frozen_cases(tmp_path):
    course = shutil.copytree(ROOT / "benchmarks" / "course", tmp_path / "course")
    ran = run_grader("verify", "refactory1", "--course", course)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert "refactory1 passes" in ran.stdout
    assert "new cases" not in ran.stdout
