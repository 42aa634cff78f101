"""The OWL API as an independent judge of what Protégé would see."""

import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

JARS = Path("/usr/share/java")
_LIBRARIES = (
    *(f"owlapi-{part}" for part in ("api", "apibinding", "impl", "parsers", "tools", "oboformat", "rio")),
    *("atinject-jsr330-api", "caffeine", "commons-io", "commons-rdf-api", "guava", "hppcrt", "jsr305"),
    *(
        "slf4j-api",
        "slf4j-nop",
        "xz",
        "commons-codec",
        "commons-lang3",
        "rdf4j-model*",
        "rdf4j-util",
        "rdf4j-rio-api",
        "rdf4j-rio-turtle",
        "rdf4j-rio-datatypes",
        "rdf4j-rio-languages",
    ),
)
_ANONYMOUS = re.compile(r"_:[\w-]+")


def is_installed():
    return bool(shutil.which("javac")) and (JARS / "owlapi-api.jar").exists()


def _comparable(axiom):
    """Anonymous individuals all look alike, and two inverses may be named in either order."""
    if axiom.startswith("InverseObjectProperties("):
        axiom = " ".join(sorted(re.split(r"[() ]", axiom)))
    return _ANONYMOUS.sub("_:", axiom).replace("<file:///", "<file:/")


class Judge:
    def __init__(self, folder):
        self._folder = folder
        jars = {jar.resolve() for name in _LIBRARIES for jar in JARS.glob(f"{name}.jar")}
        source = Path(__file__).with_name("OwlJudge.java")
        options = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Dfile.encoding=UTF-8"]
        self._process = subprocess.Popen(
            ["java", *options, "-cp", ":".join(map(str, sorted(jars))), source],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    def _ask(self, *words):
        print(*words, sep="\t", file=self._process.stdin, flush=True)
        lines = []
        while (line := self._process.stdout.readline()) != "\n":
            assert line, "the JVM ended"
            assert not line.startswith("!"), line[:3000] + self._process.stdout.readline()
            lines.append(line.removesuffix("\n"))
        return lines

    def _file(self, document):
        """A document is a path or a text."""
        if isinstance(document, Path):
            return document
        path = self._folder / f"{len(list(self._folder.iterdir()))}.owl"
        path.write_bytes(document.encode())
        return path

    def axioms(self, document):
        """With the ontology's id, imports and annotations."""
        return Counter(map(_comparable, self._ask("axioms", self._file(document))))

    def violations(self, document):
        """Of the OWL 2 DL profile."""
        return self._ask("violations", self._file(document))

    def save(self, document, format="rdfxml", add="", remove="", rename=None):
        """The text that Protégé would save after these edits. Axioms are in functional syntax."""
        edits = [
            f"{edit} {self._file(f'Prefix(kg:=<urn:kg:term#>) Ontology({axioms})')}"
            for edit, axioms in (("remove", remove), ("add", add))
            if axioms
        ]
        edits += [f"rename {old} {new}" for old, new in (rename or {}).items()]
        target = self._file("")
        self._ask("save", self._file(document), target, format, *edits)
        return target.read_bytes().decode()

    def close(self):
        self._process.communicate(timeout=30)
