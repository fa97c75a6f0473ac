#!/usr/bin/env python3
"""What a recorder reads when its program links a large library that has no build id.

Every rank of a job reads this much from the shared file system.
"""

import re

from common import LOOPGLASS, call, fresh

LIBRARY_MB = 200
TARGET_MB = 1

# It lets the recorder see its libraries, then prints how many bytes the recorder has read so far.
PROGRAM = r"""
#include <stdio.h>
#include <unistd.h>
int main(void) {
  char path[64], line[64];
  sleep(2);
  sprintf(path, "/proc/%d/io", getppid());
  return fputs(fgets(line, sizeof line, fopen(path, "r")), stdout) < 0;
}
"""


def main() -> None:
    assembly, library, source, program = fresh("big.s"), fresh("libbig.so"), fresh("main.c"), fresh("main")
    assembly.write_text(f'.section .note.GNU-stack,""\n.section .rodata\n.zero {LIBRARY_MB << 20}\n')
    source.write_text(PROGRAM)
    call(["gcc", "-shared", "-Wl,--build-id=none", assembly, "-o", library])
    call(["gcc", "-Wl,--build-id=none,--no-as-needed", source, library, "-o", program])
    told = call([LOOPGLASS, "record", "--sampler", "perf", "-o", fresh("run"), "--", program])
    read_mb = int(re.findall(r"\d+", told)[0]) / 2**20
    print(f"{read_mb:.2f} MB read, with a library of {LIBRARY_MB} MB (target: under {TARGET_MB} MB)")


if __name__ == "__main__":
    main()
