"""The benchmark Pod through admitd's Review, an echo on the same server, and a real kube-apiserver."""

import copy
import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from chart import draw
from harness import ROOT, Cluster, eventually
from measure import (
    ALLOWED_POD,
    ECHO,
    IN_FLIGHT,
    RECORDING,
    WITH_POLICIES,
    WITHOUT_POLICIES,
    Load,
    Targets,
    in_turns,
    latency,
    mebibytes,
    serving,
)

ROUNDS, CALLS = 11, 20_000
SHARES = (0.1, 0.25, 0.5, 0.75, 0.9)


def answers_as_recorded(cluster: Cluster, case: dict) -> bool:
    reply = cluster.call("POST", cluster.path(case["submitted"], named=False), case["submitted"], params={"dryRun": "All"})
    return reply.ok == case["expect"]["allowed"]


def chain_microseconds(cluster: Cluster, calls: int) -> float:
    """The admit and validate step metrics of dry-run creates, one at a time."""
    def seconds() -> float:
        pattern = r'^apiserver_admission_step_admission_duration_seconds_sum\{operation="CREATE",rejected="false".* (\S+)$'
        return sum(map(float, re.findall(pattern, cluster.call("GET", "/metrics").text, re.MULTILINE)))

    before = seconds()
    for _ in range(calls):
        cluster.must("POST", cluster.path(ALLOWED_POD["submitted"], named=False), ALLOWED_POD["submitted"], params={"dryRun": "All"})
    return (seconds() - before) / calls * 1e6


@contextmanager
def reference(state: list[dict], cases: list[dict]) -> Iterator[Cluster]:
    """A kube-apiserver with this state, once it answers the cases as recorded."""
    with tempfile.TemporaryDirectory() as home, closing(Cluster(Path(home))) as cluster:
        for obj in copy.deepcopy(state):
            del obj["metadata"]["resourceVersion"]
            if cluster.call("POST", cluster.path(obj, named=False), obj).ok and obj["kind"] == "ResourceQuota":
                cluster.patch(obj, {"status": obj["status"]}, "status")
        eventually(lambda: all(answers_as_recorded(cluster, case) for case in cases if "submitted" in case))
        yield cluster


def enlarged(times: int) -> dict:
    """The benchmark Pod with more containers, until its JSON is so many times as long."""
    request = copy.deepcopy(ALLOWED_POD["request"])
    size, containers = len(json.dumps(request["object"])), request["object"]["spec"]["containers"]
    while len(json.dumps(request["object"])) < times * size:
        containers.append(containers[0] | {"name": f"copy-{len(containers)}"})
    return {"request": request}


def p99_at(load: Load, rate: int) -> float:
    return latency(load.ghz(f"--rps={rate}", f"--concurrency={IN_FLIGHT}", f"--total={2 * rate}"), 99)


def main() -> None:
    with serving(WITHOUT_POLICIES) as plain, serving(WITH_POLICIES) as guarded:
        loads = {"echo": Load.of(plain, rpc=ECHO), "default plugins": Load.of(plain), "20 policies": Load.of(guarded)}
        with reference(WITHOUT_POLICIES, [ALLOWED_POD]) as real_plain, reference(WITH_POLICIES, RECORDING["cases"]) as real_guarded:
            echo, default, policies, tenfold, *chains = in_turns(ROUNDS, [
                *(partial(load.cost, CALLS) for load in loads.values()), partial(Load.of(plain, enlarged(10)).cost, CALLS // 10),
                partial(chain_microseconds, real_plain, 300), partial(chain_microseconds, real_guarded, 40)])
            real = list(zip(chains, (mebibytes(real_plain.process), mebibytes(real_guarded.process)), strict=True))
        rates = in_turns(ROUNDS, [partial(load.saturate, CALLS) for load in loads.values()])
        # ghz shares the cores, so its peak is far below h2load's.
        peak = loads["20 policies"].ghz(f"--concurrency={IN_FLIGHT}", "--total=20000")["rps"]
        curves: dict[str, list[tuple[float, float]]] = {name: [] for name in loads}
        for offered in (int(share * peak) for share in SHARES):
            for name, slow in zip(loads, in_turns(5, [partial(p99_at, load, offered) for load in loads.values()]), strict=True):
                curves[name].append((offered, slow))
        resident = [mebibytes(admitd.process) for admitd in (plain, plain, guarded)]
    (ROOT / "docs/latency.svg").write_text(draw(curves))

    half = [points[SHARES.index(0.5)][1] for points in curves.values()]
    print(f"| | CPU a call | calls/s | p99 at {peak / 2:.0f} calls/s | resident |\n|---|---|---|---|---|")
    for name, cost, rate, p99, memory in zip(loads, (echo, default, policies), rates, half, resident, strict=True):
        print(f"| {name} | {cost:.1f} us ({cost / echo:.1f}x) | {rate:,.0f} | {p99:.2f} ms | {memory:.0f} MiB |")
    for name, (chain, memory) in zip(list(loads)[1:], real, strict=True):
        print(f"| kube-apiserver's chain, {name} | {chain:,.0f} us | | | {memory:.0f} MiB |")

    targets = Targets()
    for name, cost, (chain, _), least in zip(list(loads)[1:], (default, policies), real, (6, 200), strict=True):
        targets.add(f"CPU against kube-apiserver's chain, {name}", f"1/{chain / cost:.1f}", f"1/{least}", chain / cost >= least)
    slowest, share = max(half[1:]) / half[0], min(memory / own for (_, memory), own in zip(real, resident[1:], strict=True))
    targets.add("p99 against the echo's, at half of the peak", f"{slowest:.1f}x", "3x", slowest <= 3)
    targets.add("memory against kube-apiserver's", f"1/{share:.1f}", "1/10", share >= 10)
    targets.add("CPU for a Pod ten times the size", f"{tenfold / default:.1f}x", "12x", tenfold / default <= 12)
    targets.exit()


if __name__ == "__main__":
    main()
