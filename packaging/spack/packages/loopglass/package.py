"""Spack's recipe, which unpacks the tarball of scripts/package. docs/installing.md says how to use it."""

import os

from spack.package import Package, Prefix, Spec, install_tree, requires, version  # type: ignore[import]


class Loopglass(Package):  # type: ignore[misc]
    """Tells which loops take the time of a C, C++ or Fortran program, why each is slow, and what to change."""

    # The tarball is made by its user, so it has neither an address nor a known checksum.
    url = f"file://{os.getcwd()}/loopglass-0.1.0-linux-x86_64.tar.gz"
    manual_download = True

    version("0.1.0")
    requires("platform=linux target=x86_64:")

    def install(self, spec: Spec, prefix: Prefix) -> None:
        install_tree(".", prefix)
