"""The before-and-after pairs: a slow loop, the rule that names its cure, and how the cure is applied."""

from dataclasses import dataclass

NATIVE = "-O3 -march=native -mprefer-vector-width=512"
GCC = "gcc -g"
CLANG = "clang-22 -g -grecord-command-line"
GXX = "g++ -g -std=c++17"
CLANGXX = "clang++-22 -g -grecord-command-line -std=c++17"
GFORTRAN = "gfortran -g -fno-inline -fno-loop-interchange"


@dataclass(frozen=True)
class Pair:
    rule: str
    command: str  # The source in pairs/, the kernel, and its size.
    compiler: str
    before: str
    after: str


def edit(rule: str, command: str, compiler: str, flags: str, more: str = "") -> Pair:
    """A pair whose cure changes the source."""
    return Pair(rule, command, compiler, flags, f"{flags} -DCURED {more}")


# The rules were written, and their constants set, with these.
TUNING = [
    Pair("optimize-build", "arithmetic.c blend 800", GCC, "-O0", "-O2"),
    Pair("vectorize", "arithmetic.c blend 800", GCC, "-O2", NATIVE),
    Pair("vectorize", "arithmetic.c blend 12000", CLANG, f"{NATIVE} -fno-vectorize -fno-slp-vectorize", NATIVE),
    Pair("vectorize", "arithmetic.c lengths 800", GCC, NATIVE, f"{NATIVE} -fno-math-errno"),
    Pair("vectorize", "fields.F90 pressure 32", GFORTRAN, "-O2", NATIVE),
    Pair("widen-vectors", "arithmetic.c blend 800", CLANG, "-O3", NATIVE),
    edit("break-dependency", "arithmetic.c distance 1200", GCC, NATIVE, "-fopenmp-simd"),
    edit("break-dependency", "arithmetic.c distance 1200", CLANG, NATIVE, "-fopenmp-simd"),
    edit("break-dependency", "arithmetic.c smooth 800", GCC, "-O2 -march=native"),
    edit("avoid-division", "arithmetic.c normalize 800", CLANG, NATIVE),
    edit("conversions", "arithmetic.c damp 2000", GCC, NATIVE),
    Pair("call-in-loop", "arithmetic.c decay 800", GCC, NATIVE, f"{NATIVE} -ffast-math"),
    Pair("call-in-loop", "arithmetic.c limit 800", GCC, NATIVE, f"{NATIVE} -ffinite-math-only -fno-signed-zeros -fno-trapping-math"),
    edit("call-in-loop", "structure.cpp fluxes", GXX, "-O2"),
    edit("call-in-loop", "structure.cpp elements", CLANGXX, "-O2"),
    edit("fix-stride", "access.c relax 2500", GCC, "-O2 -march=native"),
    edit("fix-stride", "access.c drift 1000000", CLANG, NATIVE),
    edit("fix-stride", "fields.F90 advance 500", GFORTRAN, NATIVE),
    edit("memory-bound", "access.c stream 20000000", GCC, NATIVE),
    edit("indirect-access", "access.c fetch 10000000", GCC, NATIVE),
    edit("branches", "access.c upwind 100000", GCC, NATIVE, "-fno-trapping-math"),
    edit("short-trips", "structure.cpp rotate", GXX, "-O2 -march=native", "-O3"),
    edit("scalar-integer", "structure.cpp gradient", GXX, "-O2 -march=native"),
    edit("register-spills", "structure.cpp averages", GXX, "-O2 -mavx2 -mfma -fno-tree-vectorize"),
    edit("balance-load", "threads.c triangle", GCC, "-O2 -march=native -fopenmp"),
    edit("serial-section", "threads.c prepare", GCC, "-O2 -march=native -fopenmp"),
    Pair("optimize-build", "mixed.c relax_line 900", CLANG, "-O0", "-O2"),
    Pair("vectorize", "mixed.c relax_line 20000", GCC, "-O2 -march=native", NATIVE),
    Pair("vectorize", "mixed.c saturate 3000", GCC, "-O2", NATIVE),
    Pair("widen-vectors", "fields.F90 pressure 28", GFORTRAN, "-O3", NATIVE),
    edit("break-dependency", "fields.F90 energy 100", GFORTRAN, NATIVE, "-fopenmp-simd"),
    edit("break-dependency", "mixed.c total 1500", GCC, "-O2 -march=native", f"{NATIVE} -fopenmp-simd"),
    edit("avoid-division", "fields.F90 velocity 30", GFORTRAN, NATIVE),
    edit("avoid-division", "mixed.c primitives 300", GCC, f"{NATIVE} -fopenmp-simd"),
    edit("conversions", "mixed.c heat 2000", CLANG, NATIVE),
    Pair("call-in-loop", "mixed.c entropy 1000", GCC, NATIVE, f"{NATIVE} -ffast-math"),
    edit("fix-stride", "mixed.c square_all 3000", CLANG, NATIVE),
    edit("fix-stride", "fields.F90 advance 2200", GFORTRAN, "-O2"),
    edit("branches", "mixed.c bounce 200000", GCC, NATIVE, "-fno-trapping-math"),
    edit("memory-bound", "access.c stream 30000000", CLANG, NATIVE),
    Pair("optimize-build", "waves.F90 wave 700", GFORTRAN, "-O0", "-O2"),
    Pair("vectorize", "waves.F90 wave 9000", GFORTRAN, "-O2 -march=native", NATIVE),
    Pair("vectorize", "particles.cpp kick 1024", GXX, "-O2", NATIVE),
    Pair("vectorize", "particles.cpp invert 600", CLANGXX, NATIVE, f"{NATIVE} -fno-math-errno"),
    Pair("widen-vectors", "particles.cpp kick 1024", CLANGXX, "-O2", NATIVE),
    edit("break-dependency", "waves.F90 residual 12000", GFORTRAN, NATIVE, "-fopenmp-simd"),
    edit("break-dependency", "particles.cpp integrate 900", GXX, "-O2 -march=native"),
    edit("avoid-division", "particles.cpp rescale 1024", GXX, NATIVE),
    edit("avoid-division", "grids.c wrap 1000", GCC, "-O2 -march=native"),
    edit("conversions", "waves.F90 filter 1500", GFORTRAN, NATIVE),
    Pair("call-in-loop", "particles.cpp oscillate 1000", GXX, NATIVE, f"{NATIVE} -ffast-math"),
    edit("call-in-loop", "grids.c interpolate 1000", CLANG, NATIVE),
    edit("fix-stride", "waves.F90 laplace 1800", GFORTRAN, "-O2 -march=native"),
    edit("fix-stride", "particles.cpp cool 200000", GXX, NATIVE),
    edit("memory-bound", "grids.c sweeps 12000000", GCC, NATIVE),
    edit("indirect-access", "grids.c deposit 8000000", CLANG, NATIVE),
    edit("branches", "grids.c source 150000", GCC, NATIVE, "-fno-trapping-math"),
    edit("short-trips", "grids.c mix 400", CLANG, NATIVE),
    edit("scalar-integer", "grids.c diffuse 900", GCC, "-O2 -march=native"),
    edit("register-spills", "particles.cpp moments 1000", CLANGXX, "-O2 -mavx2 -mfma -fno-vectorize -fno-slp-vectorize"),
    edit("balance-load", "grids.c refine 2000", GCC, "-O2 -march=native -fopenmp"),
    edit("fix-stride", "signal.cpp brighten 2600", GXX, NATIVE),
    edit("short-trips", "signal.cpp pan 600", GXX, NATIVE),
    edit("short-trips", "ocean.F90 tracers 300", GFORTRAN, NATIVE),
    edit("register-spills", "signal.cpp resonate 800", GXX, "-O2 -mavx2 -mfma -fno-tree-vectorize"),
]

# Written after the rules were done. Changing a rule to suit one of these moves it to the list above,
# and a new pair for the same rule takes its place.
HELD_OUT = [
    Pair("optimize-build", "chemistry.c react 600", GCC, "-O0", "-O2"),
    Pair("optimize-build", "signal.cpp gain 1200", CLANGXX, "-O0", "-O2"),
    Pair("vectorize", "chemistry.c react 600", GCC, "-O2", NATIVE),
    Pair("vectorize", "signal.cpp gain 30000", GXX, "-O2 -march=native", NATIVE),
    Pair("vectorize", "ocean.F90 density 8000", GFORTRAN, "-O2", NATIVE),
    Pair("vectorize", "chemistry.c speed 700", CLANG, NATIVE, f"{NATIVE} -fno-math-errno"),
    Pair("widen-vectors", "signal.cpp gain 1200", GXX, "-O3", NATIVE),
    Pair("widen-vectors", "ocean.F90 density 800", GFORTRAN, "-O3", NATIVE),
    edit("break-dependency", "chemistry.c enthalpy 1000", GCC, NATIVE, "-fopenmp-simd"),
    edit("break-dependency", "signal.cpp power 3000", CLANGXX, NATIVE, "-fopenmp-simd"),
    edit("break-dependency", "ocean.F90 transport 20000", GFORTRAN, NATIVE, "-fopenmp-simd"),
    edit("break-dependency", "signal.cpp lowpass 1000", GXX, "-O2 -march=native"),
    edit("avoid-division", "chemistry.c fractions 500", CLANG, NATIVE),
    edit("avoid-division", "ocean.F90 slope 1000", GFORTRAN, NATIVE),
    edit("conversions", "signal.cpp blend 1500", GXX, NATIVE),
    edit("conversions", "ocean.F90 salt 2000", GFORTRAN, NATIVE),
    Pair("call-in-loop", "chemistry.c arrhenius 800", GCC, NATIVE, f"{NATIVE} -ffast-math"),
    Pair("call-in-loop", "chemistry.c activity 800", GCC, NATIVE, f"{NATIVE} -ffast-math"),
    Pair("call-in-loop", "chemistry.c positive 900", GCC, NATIVE, f"{NATIVE} -ffinite-math-only -fno-signed-zeros -fno-trapping-math"),
    edit("call-in-loop", "signal.cpp shape 1000", GXX, "-O2 -march=native"),
    edit("call-in-loop", "chemistry.c stages 600", GCC, "-O2"),
    edit("fix-stride", "ocean.F90 columns 1500", GFORTRAN, NATIVE),
    edit("memory-bound", "chemistry.c substeps 16000000", CLANG, NATIVE),
    edit("indirect-access", "chemistry.c lookup 12000000", GCC, "-O2 -march=native"),
    edit("branches", "signal.cpp rectify 60000", GXX, NATIVE, "-fno-trapping-math"),
    edit("branches", "ocean.F90 melt 40000", GFORTRAN, NATIVE, "-fno-trapping-math"),
    edit("serial-section", "chemistry.c equilibrate 2500", CLANG, "-O2 -march=native -fopenmp"),
    edit("short-trips", "lattice.c advance 250", GCC, NATIVE),
    edit("short-trips", "lattice.c collide 120", GCC, "-O2 -march=native", "-O3"),
    edit("fix-stride", "lattice.c stream 1300", GCC, "-O2 -march=native"),
    edit("register-spills", "lattice.c probes 700", GCC, "-O2 -mavx2 -mfma -fno-tree-vectorize"),
    edit("scalar-integer", "lattice.c neighbours 900", GCC, "-O2 -march=native"),
    edit("balance-load", "lattice.c obstacles 2400", CLANG, "-O2 -march=native -fopenmp"),
]
