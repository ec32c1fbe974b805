"""Runs clang-tidy on each translation unit that is, or includes, one of the given files.

A unit that was clean is not checked again until its command, the configuration or any file that it reads changes.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sluice" / "tidy"
# The compile commands are g++'s, with warning options that clang lacks.
TIDY = ["clang-tidy-22", "-p", str(ROOT / "build"), "--quiet", "--extra-arg=-w"]


@dataclass
class Unit:
    source: Path
    directory: str
    command: list[str]

    def inputs(self) -> list[Path]:
        """Every file that the compiler reads for it."""
        output = self.command.index("-o")
        command = self.command[:output] + self.command[output + 2:] + ["-M"]
        rule = subprocess.run(command, cwd=self.directory, stdout=subprocess.PIPE, text=True, check=True).stdout
        names = re.findall(r"(?:\\ |\S)+", rule.replace("\\\n", " "))[1:]
        return [resolved(self.directory, name.replace("\\ ", " ")) for name in names]


@functools.cache
def resolved(directory: str, name: str) -> Path:
    return Path(directory, name).resolve()


@functools.cache
def digest(file: Path) -> bytes:
    return hashlib.sha256(file.read_bytes()).digest()


def check(unit: Unit, wanted: set[Path], tidy: list[str], version: bytes) -> bool:
    inputs = unit.inputs()
    if wanted.isdisjoint(inputs):
        return True
    key = hashlib.sha256(version + " ".join(tidy + unit.command).replace(str(ROOT), "").encode())
    configurations = [folder / ".clang-tidy" for folder in unit.source.parents]
    for file in inputs + [file for file in configurations if file.exists()]:
        key.update(digest(file))
    mark = CACHE / key.hexdigest()
    if mark.exists():
        return True

    result = subprocess.run([*tidy, str(unit.source)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        print(re.sub(r"(?m)^\d+ warnings? generated\.\n", "", result.stdout), end="", flush=True)
        return False
    mark.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--extra-arg", required=True, help="one more option for the compiler")
    parser.add_argument("files", nargs="+", type=Path)
    arguments = parser.parse_args()

    wanted = {file.resolve() for file in arguments.files}
    entries = json.loads((ROOT / "build" / "compile_commands.json").read_text())
    units = [Unit(Path(each["file"]).resolve(), each["directory"], shlex.split(each["command"])) for each in entries]

    CACHE.mkdir(parents=True, exist_ok=True)
    tidy = [*TIDY, f"--extra-arg={arguments.extra_arg}"]
    version = subprocess.check_output([TIDY[0], "--version"])
    with ThreadPoolExecutor(arguments.jobs) as pool:
        failed = list(pool.map(lambda unit: check(unit, wanted, tidy, version), units)).count(False)
    if failed:
        print(f"clang-tidy found problems in {failed} of {len(units)} translation units", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
