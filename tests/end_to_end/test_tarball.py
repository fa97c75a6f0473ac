"""The tarball of scripts/package. Here both it and the programs that it profiles run on a real glibc 2.28."""

import json
import re
import shutil
import subprocess

import pytest
from conftest import ROOT, Workspace
from recording_tools import with_each_sampler
from test_install import check_installed

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("micromamba"), reason="micromamba is missing")]

SYSROOT = ROOT / "build-portable/conda/x86_64-conda-linux-gnu/sysroot"
LOADER = SYSROOT / "lib64/ld-linux-x86-64.so.2"
LINK_OLD = (
    f"-B{SYSROOT}/usr/lib64 -L{SYSROOT}/usr/lib64 "
    f"-Wl,--sysroot={SYSROOT},--dynamic-linker={LOADER},--disable-new-dtags,-rpath,{SYSROOT}/lib64"
)


@pytest.fixture(scope="module")
def tarball():
    made = subprocess.run([ROOT / "scripts/package"], stdout=subprocess.PIPE, text=True)
    assert made.returncode == 0, made.stdout
    return ROOT / made.stdout.splitlines()[-1]


def unpack(work, tarball, name):
    prefix = work.folder / name
    prefix.mkdir()
    work.call("tar", "-xf", tarball, "-C", prefix, "--strip-components=1")
    return prefix


@pytest.fixture(scope="module")
def old_loopglass(tarball, tmp_path_factory):
    """Only the paths of its loader and of glibc are changed."""
    work = Workspace(tmp_path_factory.mktemp("old"))
    executable = unpack(work, tarball, "prefix") / "bin/loopglass"
    folders = work.call("patchelf", "--print-rpath", executable).stdout.strip()
    work.call("patchelf", "--set-interpreter", LOADER, "--force-rpath", "--set-rpath", f"{folders}:{LOADER.parent}",
              executable)
    return executable


def libraries_of(work, executable):
    loaded = work.call(executable, env={"LD_TRACE_LOADED_OBJECTS": "1"}).stdout
    return dict(re.findall(r"(\S+) => (.*) \(", loaded))


def profile(work, loopglass, *words, **options):
    """What the program printed, and the report."""
    experiment = work.fresh("experiment")
    done = work.call(loopglass, "run", "-o", experiment, *words, stdin=subprocess.DEVNULL, **options)
    assert "<script" in (experiment / "report.html").read_text()
    return done.stdout, json.loads(work.call(loopglass, "report", experiment, "--format", "json").stdout)


def plugin_command(work):
    plugin = work.build("counted_work.c", "gcc -O2 -g -shared -fPIC", LINK_OLD)
    return [work.build("old_glibc/plugin_host.c", "gcc -O2 -g", f"{LINK_OLD} -ldl -lpthread"), plugin]


def test_it_works_anywhere_and_needs_only_glibc(work, tarball):
    prefix = unpack(work, tarball, "my tools:1")
    libraries = libraries_of(work, prefix / "bin/loopglass")
    outside = {name.split(".")[0] for name, path in libraries.items() if not path.startswith(str(prefix))}
    assert outside <= {"libc", "libm", "libdl", "librt", "libpthread"}
    versions = work.call("objdump", "-p", prefix / "bin/loopglass", *(prefix / "lib").rglob("*.so*")).stdout
    assert max(int(minor) for minor in re.findall(r"GLIBC_2\.(\d+)", versions)) <= 28
    check_installed(work, prefix)


def test_the_old_loopglass_takes_no_library_from_this_system(work, old_loopglass):
    own = (str(SYSROOT), str(old_loopglass.parents[1]))
    libraries = libraries_of(work, old_loopglass)
    assert "libc.so.6" in libraries
    assert [path for path in libraries.values() if not path.startswith(own)] == []


@with_each_sampler
def test_samples_a_thread_in_a_library_from_dlopen(work, old_loopglass, sampler):
    output, report = profile(work, old_loopglass, "--sampler", sampler, "--", *plugin_command(work))
    hottest = report["loops"][0]
    assert (output.split()[0], report["run"]["sampler"], hottest["function"]) == ("2.28", sampler, "relax")
    assert hottest["source"]["first_line"] == 13
    assert hottest["exclusive"]["coverage_pct"] > 70


def test_counts_a_library_from_dlopen(work, old_loopglass):
    _, report = profile(work, old_loopglass, "--count", "--", *plugin_command(work))
    assert report["loops"][0]["counted"]["iterations"] == 60_000_000


def test_counts_openblas_whose_threads_start_before_main(work, old_loopglass):
    prefix = ROOT / "build-portable/openblas"  # Debian's needs a later glibc.
    if not (prefix / "conda-meta").exists():
        work.call("micromamba", "create", "-y", "-p", prefix, "--override-channels", "-c", "conda-forge",
                  "libopenblas=*=*pthreads*")
    blas = f"{prefix}/lib/libopenblas.so.0 -Wl,--allow-shlib-undefined"
    program = work.build("old_glibc/product.c", "gcc -O2 -g", f"{LINK_OLD} {blas} -Wl,-rpath,{prefix}/lib")
    _, report = profile(work, old_loopglass, "--count", "--", program, env={"OPENBLAS_NUM_THREADS": "2"})
    counted = [loop for loop in report["loops"] if loop["counted"]]
    flop = sum(loop["counted"]["iterations"] * loop["quality"]["flops"] for loop in counted)
    assert flop == pytest.approx(40 * 2 * 600**3, rel=0.1)


def test_tune_reaches_a_compiler_driver(work, old_loopglass):
    source = ROOT / "tests/end_to_end/programs/tuning/chores.c"
    build = f"gcc -O0 {source} -o app {LINK_OLD}"
    work.call(old_loopglass, "tune", "-o", "tuned", "--max-builds", "3", "--build", build, "--", "./app")
    assert "-O2" in json.loads((work.folder / "tuned/tune.json").read_text())["best"]["remedy"]["add_flags"]


def test_the_module_file_finds_its_installation_through_a_link(work, tarball):
    prefix = unpack(work, tarball, "prefix")
    (work.folder / "modules").mkdir()
    (work.folder / "modules/loopglass").symlink_to(prefix / "share/modulefiles/loopglass")
    script = ". /usr/share/modules/init/bash; module use modules; module load loopglass; command -v loopglass"
    assert work.call("bash", "-ec", script).stdout.strip() == str(prefix / "bin/loopglass")


def test_the_spack_recipe_names_the_tarball(tarball):
    recipe = (ROOT / "packaging/spack/packages/loopglass/package.py").read_text()
    assert f'/{tarball.name}"' in recipe
    assert f'version("{tarball.name.split("-")[1]}")' in recipe
