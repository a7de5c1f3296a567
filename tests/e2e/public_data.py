"""Other projects' test data, from the folder that PUBLIC_DATA names. .ci/run runs this file where that exists."""

import os
from pathlib import Path

import pytest

from harness import ROOT, binary, run
from test_cel import hold_evaluator_to

DATA = Path(os.environ["PUBLIC_DATA"])


def test_the_cel_specification(tmp_path):
    hold_evaluator_to(tmp_path, "passes_the_language_specification", "spec", *DATA.glob("cel-spec/*.textproto"))


@pytest.mark.parametrize("mode", [[], ["--submitted"], ["--split"]])
def test_the_pod_security_fixtures(mode):
    run("python3", ROOT / "tests/conformance/replay.py", *mode, binary(), *DATA.glob("pod-security/*.json"))
