"""kg as a user has it: built, and installed outside the checkout."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from tests.support.needs import CHECKOUT


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build_wheel(folder):
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, CHECKOUT)
    (wheel,) = folder.glob("kg_server-*.whl")
    return wheel


def install(folder, requirement, compile=False):
    """The folder of its programs. It borrows this environment's dependencies, so nothing is downloaded.

    A folder named in a .pth file has its own .pth files ignored, which hides the editable checkout.
    """
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = ["--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed"]
    options.append("--compile" if compile else "--no-compile")
    run(folder / "bin" / "python", "-m", "pip", "install", *options, requirement, cwd=folder)
    home = run(folder / "bin" / "python", "-c", "import kg; print(kg.__file__)", cwd=folder)
    assert Path(home.strip()).is_relative_to(packages)
    return folder / "bin"
