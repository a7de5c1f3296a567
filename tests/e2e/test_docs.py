"""Runs the `console` blocks of the README and the docs, and holds each command to the output shown."""

import os
import re
import subprocess
from contextlib import ExitStack

import pytest

from cluster import free_port
from harness import ROOT, binary, listening

BLOCKS = [pytest.param(block, id=f"{page.stem}-{number}") for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
          if page.name != "gateway.md"  # It starts several servers, which test_gateways.py does.
          for number, block in enumerate(re.findall(r"```console\n(.*?)```", page.read_text(), re.DOTALL))]
# What the README has its reader start first.
SERVE = "$ admitd {} &\n".format(re.search(r"cargo run -- (serve .*?) +#", (ROOT / "README.md").read_text())[1])


def steps_of(block):
    """Each command, which a backslash may continue, with the output shown for it."""
    return [re.split(r"(?<!\\)\n", step, maxsplit=1) for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]]


def check_output(command, shown, folder, env):
    output = subprocess.run(["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                            cwd=folder, env=env, timeout=120, check=False).stdout
    assert re.fullmatch(".*".join(map(re.escape, shown.split("..."))), output, re.DOTALL), f"{command}\n{output}"


@pytest.mark.parametrize("block", BLOCKS)
def test_the_commands_give_the_output_shown(block, cluster, tmp_path):
    for folder in ("examples", "deploy"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    port = free_port()
    if ":50051" in block and "admitd serve" not in block:
        block = SERVE + block
    block = block.replace(":50051", f":{port}").replace(":9090", f":{free_port()}")
    env = os.environ | {"PATH": f"{os.path.dirname(binary())}:{os.environ['PATH']}", "KUBECONFIG": cluster.kubeconfig(), "no_proxy": "*"}
    with ExitStack() as running:
        for command, shown in steps_of(block):
            if command.endswith(" &"):
                running.enter_context(listening(port, *command.split()[:-1], f"--listen=127.0.0.1:{port}", cwd=tmp_path, env=env))
                continue
            check_output(command, shown, tmp_path, env)
