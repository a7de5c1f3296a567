"""The release archive in $DIST, unpacked and used as a newcomer would. tools/package runs this."""

import hashlib
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

DIST = Path(os.environ["DIST"])


def run(*command, **options):
    return subprocess.run(list(map(str, command)), text=True, capture_output=True, timeout=120, check=False, **options)


class Archive(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        home = tempfile.TemporaryDirectory()
        cls.addClassCleanup(home.cleanup)
        subprocess.run(["tar", "-xzf", *DIST.glob("*.tar.gz"), "-C", home.name], check=True)
        (cls.top,) = Path(home.name).iterdir()
        cls.admitd, cls.examples = cls.top / "bin/admitd", cls.top / "examples"

    def test_every_file_has_its_checksum(self):
        listed = {name.lstrip("*"): digest for digest, name in map(str.split, (DIST / "SHA256SUMS").read_text().splitlines())}
        self.assertEqual(listed, {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in DIST.glob("admitd-*")})

    def test_the_version_names_a_commit(self):
        self.assertRegex(run(self.admitd, "--version").stdout, r"\(commit [0-9a-f]{12}(-dirty)?; Kubernetes 1\.34, ")

    def test_it_has_completions_man_pages_and_licences(self):
        completion = run("bash", "-c", "source share/bash-completion/completions/admitd; complete -p admitd", cwd=self.top)
        self.assertIn("_admitd", completion.stdout)
        self.assertIn(".TH admitd-check 1", (self.top / "share/man/man1/admitd-check.1").read_text())
        self.assertRegex((self.top / "DEPENDENCIES.txt").read_text(), r"(?m)^tokio v\S+: MIT$")
        self.assertTrue(list(self.top.glob("licenses/tokio-1*/LICENSE")))

    def test_it_checks_manifests_from_another_folder(self):
        done = run(self.admitd, "check", "--state", self.examples / "state", self.examples / "manifests", cwd="/")
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertIn("3 objects: 1 admitted, 2 denied", done.stdout)

    def test_it_serves_the_example_from_another_folder(self):
        command = [self.admitd, "serve", "--state", self.examples / "state", "--listen=127.0.0.1:0"]
        with subprocess.Popen(command, cwd="/", stderr=subprocess.PIPE, text=True) as server:
            try:
                address = next(found[0] for line in server.stderr if (found := re.search(r"127\.0\.0\.1:\d+", line)))
                done = run("grpcurl", "-plaintext", "-d", "@", address, "admitd.v1.AdmissionService/Review",
                           input=(self.examples / "requests/pod-too-large.json").read_text())
            finally:
                server.terminate()
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(json.loads(done.stdout)["decision"]["deniedBy"], "LimitRanger")


if __name__ == "__main__":
    unittest.main()
