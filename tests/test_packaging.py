"""Quick checks of what is shipped. test_packaging_installs.py builds and installs it."""

import re
import sys
import tarfile
import tomllib
from importlib import metadata
from pathlib import Path

from programs import ROOT, needs_install, run

import dimmix as dm
from dimmix import _core

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


def test_every_file_states_the_same_version():
    cmake = re.search(r"project\(dimmix VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
    assert dm.__version__ == PROJECT["project"]["version"] == cmake[1]


def test_make_builds_with_what_pip_builds_with():
    assert set(PROJECT["build-system"]["requires"]) <= set(PROJECT["dependency-groups"]["build"])


def test_no_public_header_needs_more_than_the_standard_library():
    for header in (ROOT / "cpp" / "include").rglob("*.hpp"):
        for included in re.findall(r"#include (\S+)", header.read_text()):
            assert re.fullmatch(r'<\w+>|"dimmix/.+"', included), header


def test_the_umbrella_header_has_every_family():
    include = ROOT / "cpp" / "include"
    umbrella = (include / "dimmix" / "dimmix.hpp").read_text()
    for header in (include / "dimmix" / "family").glob("*.hpp"):
        if "std::unique_ptr<Family> make_" in header.read_text():
            assert header.relative_to(include).as_posix() in umbrella


def test_the_stubs_list_the_extensions_names():
    for name, module in vars(_core).items():
        names = {one for one in dir(module) if not one.startswith("_")}
        if isinstance(module, type(_core)) and names:
            stub = (ROOT / "python" / "dimmix" / "_core" / f"{name}.pyi").read_text()
            declared = re.findall(r"^(?:class |def )?(\w+)[(:]", stub, re.MULTILINE)
            assert {one for one in declared if not one.startswith("_")} == names


@needs_install
def test_the_install_has_the_headers_the_library_and_no_other_build_output():
    prefix = Path(_core.__file__).parent
    installed = {Path(file.locate()).resolve() for file in metadata.files("dimmix")}
    built = {
        path.relative_to(prefix.resolve()).as_posix()
        for path in installed
        if path.is_relative_to(prefix.resolve()) and path.suffix not in (".py", ".pyc", ".pyi")
    } - {"py.typed", Path(_core.__file__).name}
    headers = (ROOT / "cpp" / "include").rglob("*.hpp")
    expected = {header.relative_to(ROOT / "cpp").as_posix() for header in headers}
    assert {name for name in built if name.startswith("include/")} == expected
    assert {name for name in built if name.endswith((".a", ".o", ".so"))} == {"lib/libdimmix.a"}


@needs_install
def test_the_sdist_has_all_the_sources_and_no_litter(tmp_path):
    run(sys.executable, "-m", "build", "--sdist", "--no-isolation", "--outdir", tmp_path, ROOT)
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    for folder in ("cmake", "cpp", "python", "third_party"):
        for suffix in ("cmake", "txt", "cpp", "hpp", "py", "pyi", "csv"):
            wanted = (ROOT / folder).rglob(f"*.{suffix}")
            assert {path.relative_to(ROOT).as_posix() for path in wanted} <= names
    litter = re.compile(r"^(build|\.venv|\.git)/|_cache/|__pycache__|\.hypothesis|\.(so|o|a)$")
    assert not [name for name in names if litter.search(name)]
