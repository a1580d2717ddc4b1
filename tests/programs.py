"""Running other programs, for the tests of packaging and embedding."""

import os
import subprocess
from importlib import metadata
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "cpp" / "examples"

needs_install = pytest.mark.skipif(
    not any(metadata.distributions(name="dimmix")), reason="dimmix was not installed by pip"
)


def run(*command, cwd=None, text_in=None, **variables):
    """What a command prints. It must succeed."""
    done = subprocess.run(
        [str(part) for part in command],
        cwd=cwd,
        env=os.environ | variables,
        input=text_in,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build(source, folder, *options, **variables):
    run("cmake", "-S", source, "-B", folder, "-G", "Ninja", *options, **variables)
    run("cmake", "--build", folder)
    return folder


def check_examples(folder, *options, **variables):
    """Builds the examples, which may not look for Eigen unless they build dimmix too."""
    if not any("DIMMIX_SOURCE" in option for option in options):
        options = (*options, "-DCMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON")
    build(EXAMPLES, folder, *options, **variables)
    report = run("ctest", "--test-dir", folder, "--output-on-failure")
    assert f" out of {len(list(EXAMPLES.glob('*.cpp')))}\n" in report
    return folder
