"""The commands of the GitHub Action and of the pre-commit hooks, run as those would run them."""

import os
import shlex
import shutil

import yaml

from harness import ROOT, binary, run


def test_the_action_takes_a_path_a_line_and_never_reads_one_as_shell(tmp_path):
    step = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]
    odd_name = "-a $(touch ran) *.yaml"
    shutil.copy(ROOT / "examples/manifests/pod-too-large.yaml", tmp_path / odd_name)

    def action(**inputs):
        inputs = {"binary": binary(), "state": f"{ROOT}/examples/state", "args": ""} | inputs
        env = {name: inputs[value.removeprefix("${{ inputs.").removesuffix(" }}")] for name, value in step["env"].items()}
        return run("bash", "-eo", "pipefail", "-c", step["run"], cwd=tmp_path, env=os.environ | env, check=False)

    denied = action(paths=f"{ROOT}/examples/manifests/pod.yaml\n{odd_name}\n")
    assert denied.returncode == 1 and f"::error file={odd_name},line=2,title=LimitRanger" in denied.stdout
    assert action(paths=odd_name, args="--only-admission-plugins\nAlwaysAdmit").returncode == 0
    assert not (tmp_path / "ran").exists()


def test_each_pre_commit_hook_fails_for_a_denial():
    hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    for (_, *flags) in {tuple(shlex.split(hook["entry"])) for hook in hooks}:
        codes = [run(binary(), *flags, "--state=examples/state", f"examples/manifests/{name}.yaml", cwd=ROOT, check=False).returncode
                 for name in ("pod", "pod-too-large")]
        assert codes == [0, 1]
