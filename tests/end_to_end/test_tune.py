"""`tune` and `compare --run`, on a program that sleeps less for some flags."""

import json
import shutil

import pytest


@pytest.fixture
def project(work):
    shutil.copy(work.root / "tests/end_to_end/programs/tuning/chores.c", work.folder)
    # The compiler is behind a script, and called by its absolute path.
    (work.folder / "build.sh").write_text(f"{shutil.which('gcc')} -O0 -c chores.c && gcc chores.o -o app\n")
    return work


def tune(work, *options, status=0):
    done = work.loopglass("tune", "-o", "tuned", *options, "--", "./app", status=status)
    return done, json.loads((work.folder / "tuned/tune.json").read_text()) if status == 0 else None


def test_the_winner_is_right_and_the_tree_is_left_with_its_plain_build(project):
    project.call("sh", "build.sh")
    before = {path.name: path.read_bytes() for path in project.folder.iterdir()}
    done, result = tune(project, "--build", "sh build.sh", "--max-builds", "6")
    assert {name: (project.folder / name).read_bytes() for name in before} == before
    assert result["builds"] <= 6
    assert "-O2" in result["best"]["remedy"]["add_flags"]
    assert "-ffast-math" not in result["best"]["remedy"]["add_flags"]
    wrong = [trial for trial in result["trials"] if trial["verdict"] == "wrong_results"]
    assert "-ffast-math" in wrong[0]["remedy"]["add_flags"]
    assert "result 43" in wrong[0]["text"]
    assert "the same results in every digit" in " ".join(done.stdout.split())


def test_the_users_check_judges_in_place_of_the_output(project):
    _, result = tune(project, "--build", "sh build.sh", "--max-builds", "5", "--check", "grep -q 'result 4'")
    assert "wrong_results" not in [trial["verdict"] for trial in result["trials"]]


def test_a_build_that_fails_with_a_flag_costs_only_that_trial(project):
    with (project.folder / "chores.c").open("a") as source:
        source.write("#ifdef __OPTIMIZE__\n#error no optimizing\n#endif\n")
    _, result = tune(project, "--build", "sh build.sh", "--max-builds", "3")
    assert result["trials"][0]["verdict"] == "build_failed"
    assert result["best"] is None


@pytest.mark.parametrize(
    "options, complaint",
    [
        (["--build", "true"], "ran no compiler"),
        (["--build", "echo broken >&2; false"], "status 1: broken"),
        (["--max-builds", "2"], "leaves none for a trial"),
        (["--tolerance", "-1"], "not a relative error"),
        (["--build", "sh build.sh", "--result-file", "out.dat"], "wrote no file out.dat"),
    ],
)
def test_a_mistake_is_named(project, options, complaint):
    assert complaint in tune(project, *options, status=125)[0].stderr


def test_two_commands_are_judged_by_their_results(work):
    plain, right, wrong = (work.build("tuning/chores.c", f"gcc -g {flags}") for flags in ("-O1", "-O2", "-Ofast"))
    assert "same results" in " ".join(work.loopglass("compare", "--run", plain, right).stdout.split())
    assert "result 43" in " ".join(work.loopglass("compare", "--run", plain, wrong, status=1).stdout.split())
