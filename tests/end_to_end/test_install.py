"""Each way of installing gives a loopglass that works away from the checkout."""

import json
import re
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


def package(work, generator, pattern):
    work.call("cpack", "--config", work.executable.parents[1] / "CPackConfig.cmake", "-G", generator, "-B", work.folder)
    return next(work.folder.glob(pattern))


@pytest.mark.slow
def test_the_deb(work):
    deb = package(work, "DEB", "*.deb")
    needs = work.call("dpkg-deb", "--field", deb, "Depends").stdout
    assert "libzstd1" in needs and "llvm" not in needs
    work.call("dpkg-deb", "--extract", deb, "root")
    check_installed(work, work.folder / "root/usr")


@pytest.mark.slow
def test_the_tarball_works_anywhere_and_needs_only_glibc(work):
    prefix = work.folder / "my tools:1"
    prefix.mkdir()
    work.call("tar", "-xf", package(work, "TGZ", "*.tar.gz"), "-C", prefix, "--strip-components=1")
    loaded = work.call(prefix / "bin/loopglass", env={"LD_TRACE_LOADED_OBJECTS": "1"}).stdout
    outside = {name for name, path in re.findall(r"(\S+) => (.*) \(", loaded) if not path.startswith(str(prefix))}
    assert outside <= {"libc.so.6", "libm.so.6"}

    versions = work.call("objdump", "-p", prefix / "bin/loopglass", *(prefix / "lib").rglob("*.so*")).stdout
    oldest = max(int(minor) for minor in re.findall(r"GLIBC_2\.(\d+)", versions))
    stated = re.search(r"glibc 2\.(\d+) or later", (work.root / "docs/installing.md").read_text())
    assert oldest <= int(stated[1])
    check_installed(work, prefix)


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
