"""usage: test_names.py CTEST TESTS_BUILD_FOLDER SOURCE_FOLDER PAGE...

Fails if a page names a test that ctest does not list. A name stands in backquotes, and is in CamelCase or starts with
a suite and a dot. It may be part of a test's name, as for `ctest -R`. The types in the public headers are no names.
"""
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def listed_tests(ctest: str, build: Path) -> list[str]:
    # From a folder of its own, so that it leaves the logs of the ctest that runs this alone.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "CTestTestfile.cmake").write_text(f"subdirs([==[{build}]==])\n")
        listing = subprocess.run([ctest, "-N", "-C", "long"], cwd=folder, check=True, capture_output=True, text=True)
    return re.findall(r"^ *Test +#\d+: (\S+)", listing.stdout, re.MULTILINE)


def public_types(source: Path) -> set[str]:
    headers = [path for layer in ("definitions", "engine", "persistence", "runtime", "rest")
               for path in (source / layer).glob("**/include/sluice/*.hpp")]
    return {name for path in headers for name in re.findall(r"\b(?:class|struct) (\w+)", path.read_text())}


def names_in(line: str, suites: set[str]) -> list[str]:
    words = re.findall(r"`([\w./]+)`", line)
    return [word for word in words
            if re.fullmatch(r"[A-Z]\w*[a-z]\w*(\.[A-Z]\w*)?", word) or ("." in word and word.split(".")[0] in suites)]


def main(ctest: str, build: str, source: str, *pages: str) -> int:
    tests = listed_tests(ctest, Path(build))
    suites = {test.split(".")[0] for test in tests} | {"long"}
    types = public_types(Path(source))
    named = [(f"{page}:{number}", name) for page in pages
             for number, line in enumerate(Path(source, page).read_text().splitlines(), 1)
             for name in names_in(line, suites) if name not in types]
    missing = [(place, name) for place, name in named if not any(name in test for test in tests)]
    for place, name in missing:
        print(f"{place}: no test matches {name}")
    print(f"{len(named) - len(missing)} of {len(named)} names match one of {len(tests)} tests")
    return 0 if named and not missing else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
