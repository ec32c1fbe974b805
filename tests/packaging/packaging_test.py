"""Installs and packages the build in SLUICE_BINARY_DIR, and uses the results from outside the checkout."""

import base64
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
import unittest
import urllib.request
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parents[1]
BUILD = Path(os.environ["SLUICE_BINARY_DIR"])
README_PROGRAM = BUILD / "tests/docs/README/main.cpp"
OPTIONAL_LIBRARIES = r"pq|curl|httplib|gmime|rabbitmq|prometheus|ssl|spdlog"


def run(*command: str | Path, **options: Any) -> str:
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    assert result.returncode == 0, f"{command} failed:\n{result.stdout}"
    return str(result.stdout)


class InFolder(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def install(self) -> Path:
        """The prefix, which has been moved since, so that nothing can depend on where it was."""
        run("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        return (self.folder / "first").rename(self.folder / "prefix")

    def check_main_job(self, prefix: Path) -> None:
        """An order calls out, is called back and ends, and the console is there."""
        serve = [f"{prefix}/share/doc/sluice/examples/serve.py", f"--sluice={prefix}/bin/sluice", "--db=orders.db"]
        server = self.enterContext(subprocess.Popen(
            [*serve, "--port", "0", "--outside-port", "0"], cwd=self.folder, stdout=subprocess.PIPE, text=True,
            env=os.environ | {"SLUICE_ADMIN_PASSWORD": "secret"}))
        self.addCleanup(server.terminate)
        assert server.stdout
        api = server.stdout.readline().split()[-1]

        def call(path: str, body: object = None) -> bytes:
            headers = {"Authorization": f"Basic {base64.b64encode(b'admin:secret').decode()}",
                       "Content-Type": "application/json"}
            request = urllib.request.Request(urljoin(api, path), json.dumps(body).encode() if body else None, headers)
            with urllib.request.urlopen(request, timeout=60) as reply:
                return bytes(reply.read())

        start = {"processDefinitionKey": "order", "variables": {"amount": 250}}
        order = f"history/historic-process-instances/{json.loads(call('runtime/process-instances', start))['id']}"
        deadline = time.monotonic() + 60
        while not (end := json.loads(call(order))["endActivityId"]) and time.monotonic() < deadline:
            time.sleep(0.1)
        self.assertEqual(end, "booked")
        script = re.findall(r'src="([^"]+\.js)"', call("/").decode())[0]
        self.assertIn(b"Dead letters", call(f"/{script}"))

    def build_consumer(self, build: Path, program: Path, *options: str) -> str:
        """Builds and runs `program`. Returns the commands that compile and link it."""
        run("cmake", "-S", HERE / "consumer", "-B", build, "-G", "Ninja", f"-DPROGRAM={program}", *options)
        run("cmake", "--build", build, "--parallel", "2")
        shutil.copytree(SOURCE / "examples", self.folder / "examples", dirs_exist_ok=True)
        run(build / "app", cwd=self.folder, timeout=60)
        return "\n".join(line for line in run("ninja", "-C", build, "-t", "commands", "app").splitlines()
                         if "app.dir" in line)

    def check_core_alone(self, commands: str) -> None:
        self.assertIn("sqlite3", commands)
        self.assertNotRegex(commands, rf"(lib|-l)(sluice_|cpp-)?({OPTIONAL_LIBRARIES})")
        self.assertNotRegex(commands, r" -W(?!l,)")


class Installed(InFolder):
    def test_it_runs_the_main_job(self) -> None:
        self.check_main_job(self.install())

    def test_the_man_page_has_the_commands(self) -> None:
        shown = run("man", "--warnings", "--local-file", self.install() / "share/man/man1/sluice.1.gz",
                    env=os.environ | {"MANWIDTH": "200"})
        for text in ("sluice deadletter retry", "--dry-run", "sluice serve --db orders.db", "SLUICE_ADMIN_PASSWORD"):
            self.assertIn(text, shown)
        self.assertNotIn("warning:", shown)


class FoundPackage(InFolder):
    def setUp(self) -> None:
        super().setUp()
        self.prefix = f"-DCMAKE_PREFIX_PATH={self.install()}"

    def test_the_core_links_no_optional_library(self) -> None:
        commands = self.build_consumer(self.folder / "build", README_PROGRAM, self.prefix)
        self.check_core_alone(commands)
        self.assertNotIn(f"-I{SOURCE}", commands)
        self.assertNotIn(f"-isystem {SOURCE}", commands)

    def test_each_component_works(self) -> None:
        self.build_consumer(self.folder / "build", HERE / "consumer/all_parts.cpp", self.prefix,
                            "-DPARTS=postgresql;network_triggers;http;rest")

    def test_an_unknown_component_is_named(self) -> None:
        with self.assertRaisesRegex(AssertionError, "no component named oracle"):
            self.build_consumer(self.folder / "build", README_PROGRAM, self.prefix, "-DPARTS=oracle")


class FetchedContent(InFolder):
    def test_only_the_core_is_built(self) -> None:
        # A repository of its own has the changes that are not yet committed.
        origin = self.folder / "origin"
        shutil.copytree(SOURCE, origin, ignore=lambda folder, names: [
            name for name in names if Path(folder) == SOURCE and name.startswith((".", "build"))])
        git = ["git", "-C", str(origin), "-c", "user.name=test", "-c", "user.email=test@example.com"]
        run(*git, "init", "--initial-branch=main")
        run(*git, "add", "--all")
        run(*git, "commit", "--no-gpg-sign", "--message=All")

        # In the same place each time, ccache can spare most of the work.
        build = BUILD / "tests/packaging/fetched"
        shutil.rmtree(build, ignore_errors=True)
        self.check_core_alone(self.build_consumer(
            build, README_PROGRAM, f"-DSLUICE_GIT_URL={origin.as_uri()}", "-DSLUICE_GIT_TAG=main",
            "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache"))
        built = {file.name for file in build.glob("_deps/sluice-build/**/*.a")}
        self.assertEqual(built, {f"libsluice_{name}.a" for name in ("definitions", "engine", "persistence", "runtime")})
        self.assertNotRegex((build / "build.ninja").read_text(), r"-Werror|gtest|sluice_command|npm")


class DebianPackages(InFolder):
    def test_they_hold_and_need_the_right_things(self) -> None:
        run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder)
        [program], [library] = self.folder.glob("sluice_*.deb"), self.folder.glob("libsluice-dev_*.deb")
        needs = run("dpkg-deb", "--field", program, "Depends")
        for package in ("libsqlite3-0", "libpq5", "libcurl4", "tzdata"):
            self.assertIn(package, needs)
        self.assertNotIn("-dev", needs)
        self.assertNotRegex(run("dpkg-deb", "--field", library, "Depends"), OPTIONAL_LIBRARIES)
        self.assertIn("cmake/sluice/sluiceConfig.cmake", run("dpkg-deb", "--contents", library))

        run("dpkg-deb", "--extract", program, self.folder / "root")
        prefix = self.folder / "root/usr"
        for file in ("lib/systemd/system/sluice.service", "share/bash-completion/completions/sluice",
                     "share/zsh/vendor-completions/_sluice", "share/doc/sluice/LICENSE"):
            self.assertGreater((prefix / file).stat().st_size, 0)
        self.assertRegex(run("ldd", prefix / "bin/sluice"), rf"libstdc\+\+.so.6 => {prefix}/")
        self.check_main_job(prefix)


if __name__ == "__main__":
    unittest.main()
