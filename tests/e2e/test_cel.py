"""The evaluator against cel-go in Kubernetes' environment."""

import os

from harness import ROOT, build_go, run


def hold_evaluator_to(home, test, *arguments):
    cases = home / "cases.jsonl"
    cases.write_text(run(build_go(ROOT / "tests/e2e/cel", home), *arguments).stdout)
    report = run("cargo", "test", "--locked", "--lib", "--", "--ignored", "--nocapture", test,
                 cwd=ROOT, env=os.environ | {"CEL_CASES": str(cases)}).stdout
    assert "1 passed" in report


def test_generated_expressions_end_as_in_cel_go(tmp_path):
    hold_evaluator_to(tmp_path, "agrees_with_cel_go", "generate", os.environ.get("CEL_SEED", "1"), 20_000)
