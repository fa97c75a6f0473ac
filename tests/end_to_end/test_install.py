"""Each way of installing gives a loopglass that works away from the checkout."""

import json
import re
import shutil
import subprocess

import pytest
from churn import churn_loop


def check_installed(work, prefix):
    """The main job, the timer and the counting run each need other installed files."""
    loopglass, app = prefix / "bin/loopglass", work.build("two_callers.c")
    for options in (["--count"], ["--sampler", "timer"]):
        experiment = work.fresh("experiment")
        work.call(loopglass, "run", "-o", experiment, *options, "--", app, "0.2", stdin=subprocess.DEVNULL)
        assert (experiment / "report.html").stat().st_size > 0
        report = json.loads(work.call(loopglass, "report", experiment, "--format", "json").stdout)
        loop = churn_loop(report)
        assert loop["counted"]["iterations"] > 0 if "--count" in options else report["run"]["sampler"] == "timer"
    for file in ("man/man1/loopglass.1", "bash-completion/completions/loopglass", "zsh/vendor-completions/_loopglass"):
        assert "oneview" in (prefix / "share" / file).read_text()


@pytest.mark.slow
def test_the_deb(work):
    work.call("cpack", "--config", work.executable.parents[1] / "CPackConfig.cmake", "-G", "DEB", "-B", work.folder)
    deb = next(work.folder.glob("*.deb"))
    needs = work.call("dpkg-deb", "--field", deb, "Depends").stdout
    assert "libzstd1" in needs and "llvm" not in needs
    work.call("dpkg-deb", "--extract", deb, "root")
    check_installed(work, work.folder / "root/usr")


def test_packaging_without_micromamba_says_how_to_get_it(work):
    (work.folder / "scripts").mkdir()
    script = shutil.copy(work.root / "scripts/package", work.folder / "scripts")
    (work.folder / "dirname").symlink_to(shutil.which("dirname"))
    (work.folder / "cat").symlink_to(shutil.which("cat"))
    done = work.call(shutil.which("bash"), script, env={"PATH": str(work.folder)}, status=1)
    assert "needs micromamba" in done.stderr


def test_cmake_installs_into_a_prefix(work):
    work.call("cmake", "--install", work.executable.parents[1], "--prefix", work.folder / "prefix")
    check_installed(work, work.folder / "prefix")


@pytest.mark.parametrize(("line", "offered"), [
    ("loopglass rec", ["record"]),
    ("loopglass record --call", ["--call-paths"]),
    ("loopglass run --sampler ''", ["auto", "perf", "timer"]),
    ("loopglass report ''", []),
    ("loopglass run -- ./app --", []),
])
def test_bash_completes_commands_options_and_choices(work, line, offered):
    script = work.loopglass("manual", "bash").stdout
    script += f'COMP_WORDS=({line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _loopglass; echo "${{COMPREPLY[@]}}"'
    assert work.call("bash", "-c", script).stdout.split() == offered


def test_the_man_page_has_every_command_and_option(work):
    page = work.loopglass("manual", "man").stdout.replace("\\-", "-").replace("\\&", "")
    commands = re.findall(r"^  (\w+)  ", work.loopglass("--help").stdout, re.MULTILINE)
    assert "run" in commands
    for command in commands:
        section = page.split(f'.SS "{command}')[1].split(".SS")[0]
        options = re.findall(r"^  (?:-\w+,)?(--[\w-]+)", work.loopglass(command, "--help").stdout, re.MULTILINE)
        assert [option for option in options if option not in section] in ([], ["--help"])
