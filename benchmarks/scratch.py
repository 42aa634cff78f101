"""A data directory for one benchmark."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

KG = (sys.executable, "-m", "kg")


@contextmanager
def scratch_directory() -> Iterator[Path]:
    """Under the working directory, since the temporary folder may be in memory, where an fsync is free."""
    with TemporaryDirectory(prefix=".bench-", dir=Path.cwd()) as folder:
        try:
            yield Path(folder)
        finally:
            subprocess.run([*KG, "stop", "--data", folder], capture_output=True, check=True)
