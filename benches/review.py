"""The benchmark Pod through admitd's Review, an echo on the same server, and a real kube-apiserver."""

import copy
import json
import re
import statistics
import sys
import tempfile
from contextlib import closing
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
    latency,
    mebibytes,
    serving,
)

ROUNDS, CALLS = 5, 40_000
SHARES = (0.1, 0.25, 0.5, 0.75, 0.9)


def chain_microseconds(cluster: Cluster, calls: int) -> float:
    """The admit and validate step metrics of dry-run creates, one at a time. The median of three runs."""
    def seconds() -> float:
        pattern = r'^apiserver_admission_step_admission_duration_seconds_sum\{operation="CREATE",rejected="false".* (\S+)$'
        return sum(map(float, re.findall(pattern, cluster.call("GET", "/metrics").text, re.MULTILINE)))

    def once() -> float:
        before = seconds()
        for _ in range(calls):
            cluster.must("POST", cluster.path(ALLOWED_POD["submitted"], named=False), ALLOWED_POD["submitted"], params={"dryRun": "All"})
        return (seconds() - before) / calls * 1e6

    return statistics.median(once() for _ in range(3))


def reference() -> list[tuple[float, float]]:
    """kube-apiserver's chain time and resident memory, without and with the policies."""
    def add(objects: list[dict]) -> None:
        for obj in copy.deepcopy(objects):
            del obj["metadata"]["resourceVersion"]
            if cluster.call("POST", cluster.path(obj, named=False), obj).ok and obj["kind"] == "ResourceQuota":
                cluster.patch(obj, {"status": obj["status"]}, "status")

    def answers_as_recorded(case: dict) -> bool:
        reply = cluster.call("POST", cluster.path(case["submitted"], named=False), case["submitted"], params={"dryRun": "All"})
        return reply.ok == case["expect"]["allowed"]

    with tempfile.TemporaryDirectory() as home, closing(Cluster(Path(home))) as cluster:
        add(WITHOUT_POLICIES)
        eventually(lambda: answers_as_recorded(ALLOWED_POD))
        plain = chain_microseconds(cluster, 1000), mebibytes(cluster.process)
        add([obj for obj in WITH_POLICIES if obj not in WITHOUT_POLICIES])
        eventually(lambda: all(answers_as_recorded(case) for case in RECORDING["cases"] if "submitted" in case))
        return [plain, (chain_microseconds(cluster, 100), mebibytes(cluster.process))]


def enlarged(times: int) -> dict:
    """The benchmark Pod with more containers, until its JSON is so many times as long."""
    request = copy.deepcopy(ALLOWED_POD["request"])
    size, containers = len(json.dumps(request["object"])), request["object"]["spec"]["containers"]
    while len(json.dumps(request["object"])) < times * size:
        containers.append(containers[0] | {"name": f"copy-{len(containers)}"})
    return {"request": request}


def curve(load: Load, peak: float) -> list[tuple[float, float]]:
    """p99 against offered load, each the median of three runs."""
    def p99(rate: int) -> float:
        return latency(load.ghz(f"--rps={rate}", f"--concurrency={IN_FLIGHT}", f"--total={2 * rate}"), 99)

    return [(share * peak, statistics.median(p99(int(share * peak)) for _ in range(3))) for share in SHARES]


def main() -> None:
    with serving(WITHOUT_POLICIES) as plain, serving(WITH_POLICIES) as guarded:
        loads = {"echo": Load.of(plain, rpc=ECHO), "default plugins": Load.of(plain), "20 policies": Load.of(guarded)}
        large = Load.of(plain, enlarged(10))
        rounds = [[load.cost(CALLS) for load in loads.values()] + [large.cost(CALLS // 10)] for _ in range(ROUNDS)]
        echo, default, policies, tenfold = map(statistics.median, zip(*rounds, strict=True))
        if "--cost" in sys.argv:
            return print(f"echo {echo:.1f}, default {default:.1f}, policies {policies:.1f}, tenfold {tenfold:.1f} us a call")
        rates = [load.saturate(CALLS) for load in loads.values()]
        # ghz shares the cores, so its peak is far below h2load's.
        peak = loads["20 policies"].ghz(f"--concurrency={IN_FLIGHT}", "--total=20000")["rps"]
        curves = {name: curve(load, peak) for name, load in loads.items()}
        resident = [mebibytes(admitd.process) for admitd in (plain, plain, guarded)]
    (ROOT / "docs/latency.svg").write_text(draw(curves))
    real = reference()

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
