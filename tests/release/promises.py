"""`python -m tests.release.promises` records what has been added to the interface. It takes nothing back."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.release.interface import REQUIRED, SOMETIMES, WITHIN, interface
from tests.support.memory import Memory

PROMISED = Path(__file__).with_name("promised")


def read_promises(file):
    return dict(line.split(": ", 1) for line in file.read_text().splitlines())


def breaches(promised, present):
    """What would break a program that relies on the promises."""
    found = []
    for place, form in promised.items():
        if place not in present:
            found.append(f"{place} is gone")
        elif present[place] not in (form, form.removesuffix(REQUIRED), form.removesuffix(SOMETIMES)):
            found.append(f"{place} was `{form}` and is `{present[place]}`")
    for place, form in present.items():
        if place not in promised and form.endswith(REQUIRED) and place.rpartition(WITHIN)[0] in promised:
            found.append(f"{place} is new and required")
    return found


def record(parts, folder):
    """The breaches. If there is one, nothing is written."""
    files = {folder / f"{part}.txt": places for part, places in parts.items()}
    found = [one for file in files if file.exists() for one in breaches(read_promises(file), files[file])]
    if not found:
        for file, places in files.items():
            file.write_text("".join(f"{place}: {form}\n" for place, form in sorted(places.items())))
    return found


def main():
    PROMISED.mkdir(exist_ok=True)
    with TemporaryDirectory() as directory, Memory(Path(directory)) as memory:
        if found := record(interface(memory.engine), PROMISED):
            sys.exit("\n".join(["Nothing was recorded, since these break a promise:", *found]))


if __name__ == "__main__":
    main()
