"""Builds the one native extension, f2s._native, with KenLM's query code compiled in."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from pybind11.setup_helpers import ParallelCompile, Pybind11Extension, build_ext
from setuptools import setup

KENLM = "kenlm==0.3.0 --hash=sha256:c4628bb9fb63c8a6f9240035b8b037385cfc404cb72e933cf48878291edac1e8"


def fetch_kenlm(folder: Path) -> Path:
    """Unpack KenLM's source archive under `folder`. Its installed package has no headers."""
    root = folder / "kenlm-0.3.0"
    if not root.exists():
        folder.mkdir(parents=True, exist_ok=True)
        requirement = folder / "kenlm.txt"
        requirement.write_text(KENLM)
        download = [sys.executable, "-m", "pip", "download", "--no-deps", "--no-binary", "kenlm"]
        subprocess.run([*download, "--requirement", requirement, "--dest", folder], check=True)
        shutil.unpack_archive(folder / "kenlm-0.3.0.tar.gz", folder)
    return root


class BuildWithKenLM(build_ext):
    def build_extension(self, extension: Pybind11Extension) -> None:
        root = Path(os.environ.get("KENLM_ROOT") or fetch_kenlm(Path("build")))
        extension.include_dirs.append(str(root))
        extension.sources += [
            str(path)
            for folder in ("lm", "util", "util/double-conversion")
            for path in sorted((root / folder).glob("*.cc"))
            if not path.stem.endswith(("test", "main"))
        ]
        super().build_extension(extension)


def native_files(pattern: str) -> list[str]:
    folders = ("f2s", "align", "lm", "rerank", "tune")
    return sorted(str(path) for folder in folders for path in Path(folder).rglob(pattern))


ParallelCompile().install()
native = Pybind11Extension(
    "f2s._native",
    native_files("*.cpp"),
    depends=native_files("*.hpp"),
    include_dirs=["."],
    # KenLM uses std::binary_function, which libc++ hides from C++17 on.
    define_macros=[("KENLM_MAX_ORDER", "6"), ("_LIBCPP_ENABLE_CXX17_REMOVED_UNARY_BINARY_FUNCTION", None)],
    extra_compile_args=[*os.environ.get("F2S_OPTIMISE", "-O3 -g0").split(), "-fno-math-errno"],
    cxx_std=17,
)
setup(ext_modules=[native], cmdclass={"build_ext": BuildWithKenLM})
