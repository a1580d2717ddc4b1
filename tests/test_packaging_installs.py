"""Every way to install dimmix, outside the checkout. Each builds the library afresh.

DIMMIX_PYTHONS and DIMMIX_COMPILERS list the interpreters and the C++ compilers to try.
"""

import json
import os
import re
import sys
import zipfile

import pytest
from programs import ROOT, build, check_examples, run

pytestmark = pytest.mark.installs

PYTHONS = os.environ.get("DIMMIX_PYTHONS", sys.executable).split()
COMPILERS = os.environ.get("DIMMIX_COMPILERS", "c++").split()

TYPED_PROGRAM = """
import dimmix as dm
from dimmix._core.chains import Chain

def count(model: dm.MFM, chain: Chain) -> int:
    return model.n_clusters_ + chain.n_draws
"""


def check_wheel(path):
    with zipfile.ZipFile(path) as wheel:
        names = {name for name in wheel.namelist() if not name.endswith("/")}
    stubs = {f"_core/{stub.name}" for stub in (ROOT / "python/dimmix/_core").glob("*.pyi")}
    for name in {"py.typed", "include/dimmix/dimmix.hpp", "lib/libdimmix.a", *stubs}:
        assert f"dimmix/{name}" in names
    sources = ROOT / "python"
    built = r"dimmix-.*\.dist-info/.*|dimmix/(_core\..*\.so|include/.*\.hpp|lib/.*\.(a|cmake))"
    for name in names:
        assert re.fullmatch(built, name) or (sources / name).is_file(), name
        assert "__pycache__" not in name
    assert len([name for name in names if name.endswith(".so")]) == 1


@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
@pytest.mark.parametrize("python", PYTHONS)
def test_pip_installs_it(python, source, tmp_path):
    run(python, "-m", "venv", tmp_path / "env")
    programs = tmp_path / "env" / "bin"
    if source == "wheel":
        run(programs / "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
        requirement = next(tmp_path.glob("*.whl"))
        check_wheel(requirement)
    elif source == "sdist":
        run(sys.executable, "-m", "build", "--sdist", "--outdir", tmp_path, ROOT)
        requirement = next(tmp_path.glob("*.tar.gz"))
    else:
        requirement = f"git+{ROOT.as_uri()}"
    run(programs / "pip", "install", "--no-compile", requirement)

    outside = {"cwd": tmp_path, "PYTHONPATH": ""}
    result = json.loads(run(programs / "dimmix", "demo", "--json", **outside))
    assert (result["n_rows"], result["converged"]) == (82, True)
    assert result["n_clusters"] >= 3

    if source == "wheel":
        cmake_dir = run(programs / "dimmix", "--cmake-dir", **outside).strip()
        check_examples(tmp_path / "examples", f"-Ddimmix_DIR={cmake_dir}")
        mypy = [sys.executable, "-m", "mypy", "--python-executable", programs / "python"]
        run(*mypy, "--strict", "-c", TYPED_PROGRAM, **outside)


@pytest.mark.parametrize("compiler", COMPILERS)
def test_cmake_installs_it_without_python(compiler, tmp_path):
    """This and the next test need an installed Eigen."""
    no_python = "-DCMAKE_DISABLE_FIND_PACKAGE_Python=ON"
    build(ROOT, tmp_path / "build", no_python, "-DCMAKE_COMPILE_WARNING_AS_ERROR=ON", CXX=compiler)
    run("cmake", "--install", tmp_path / "build", "--prefix", tmp_path / "first")
    moved = (tmp_path / "first").rename(tmp_path / "moved")
    check_examples(tmp_path / "examples", f"-DCMAKE_PREFIX_PATH={moved}", CXX=compiler)


def test_another_project_adds_it_as_a_subdirectory(tmp_path):
    folder = check_examples(tmp_path / "examples", f"-DDIMMIX_SOURCE={ROOT}")
    run("cmake", "--install", folder, "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()
