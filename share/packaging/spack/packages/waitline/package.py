"""Waitline's recipe for Spack: see share/doc/installing.md."""

# The linters cannot see what the star brings.
# flake8: noqa: F403, F405
# mypy: allow-subclassing-any, disable-error-code="import, name-defined"

from pathlib import Path

from spack.package import *


class Waitline(MakefilePackage):
    """Finds who waits in an MPI program, for whom, and which code to fix. One installation
    measures every MPI, so it depends on none."""

    # Waitline has no public address. This is the checkout that holds the recipe.
    git = (Path(__file__).resolve().parent / "../../../../..").resolve().as_uri()

    version("main", branch="main")

    variant("view", default=True, description="Build `waitline view`, which needs libmicrohttpd")

    requires("platform=linux", msg="Waitline needs Linux")
    requires("target=x86_64:", "target=aarch64:", msg="Waitline needs x86-64 or aarch64")
    conflicts("%gcc@:7", msg="Waitline needs GCC 8 or later")

    depends_on("c", type="build")
    depends_on("gmake@4.2:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("python@3.6:", type="build")

    depends_on("capstone@4:")
    depends_on("elfutils@0.176:")
    depends_on("glib@2.54:")
    depends_on("jansson")
    depends_on("libarchive")
    depends_on("libiberty+pic")
    depends_on("libmicrohttpd@0.9.53:", when="+view")
    depends_on("metis@5:")
    depends_on("otf2@3:")
    depends_on("xxhash@0.8:")
    depends_on("zlib-api")

    @property
    def build_targets(self) -> "list[str]":
        # The Makefile would build the viewer with any libmicrohttpd that it finds.
        return [] if self.spec.satisfies("+view") else ["VIEWER="]

    @property
    def install_targets(self) -> "list[str]":
        return ["install", f"PREFIX={self.prefix}", *self.build_targets]
