"""The benchmark Pod through admitd's Review, an echo on the same server, and the Go peer. Then other requests."""

from contextlib import ExitStack
from functools import partial

import workloads
from chart import draw
from harness import ROOT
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
    mebibytes,
    p99_at,
    serving,
)
from peer import peer_load

ROUNDS, CALLS = 11, 10_000
SHARES = (0.1, 0.25, 0.5, 0.75, 0.9)
RELEASE = "--kubernetes-version=latest"


def latency_curves(loads: dict[str, Load]) -> dict[str, list[tuple[float, float]]]:
    # ghz shares the cores, so its peak is far below h2load's.
    peak = loads["20 policies"].ghz(f"--concurrency={IN_FLIGHT}", "--total=10000")["rps"]
    curves: dict[str, list[tuple[float, float]]] = {name: [] for name in loads}
    for share in SHARES:
        offered = int(share * peak)
        p99s = in_turns(5 if share == 0.5 else 1, [partial(p99_at, load, offered) for load in loads.values()])
        for name, p99 in zip(loads, p99s, strict=True):
            curves[name].append((offered, p99))
    return curves


def other_requests(pod: Load) -> dict[str, float]:
    with serving([*WITHOUT_POLICIES, workloads.ORDERS], RELEASE, "--validate=strict") as strict, workloads.through_envoy(RELEASE) as envoy:
        measures = {
            "the Pod": partial(pod.cost, CALLS),
            "the Pod, validated": partial(Load.of(strict).cost, CALLS),
            "the Pod, through Envoy": partial(envoy, CALLS // 5),
            "a Pod ten times the size": partial(Load.of(pod.server, workloads.enlarged_pod(10)).cost, CALLS // 10),
            "a ConfigMap": partial(Load.of(pod.server, workloads.config_map()).cost, CALLS),
            "an update of a Deployment": partial(Load.of(pod.server, workloads.deployment_update()).cost, CALLS // 2),
            "a custom resource, validated": partial(Load.of(strict, workloads.order()).cost, CALLS),
        }
        return dict(zip(measures, in_turns(5, list(measures.values())), strict=True))


def main() -> None:
    with serving(WITHOUT_POLICIES, RELEASE) as plain, serving(WITH_POLICIES, RELEASE) as guarded:
        loads = {"echo": Load.of(plain, rpc=ECHO), "default plugins": Load.of(plain), "20 policies": Load.of(guarded)}
        with ExitStack() as running:
            peers = {
                "Go peer, default plugins": running.enter_context(peer_load(WITHOUT_POLICIES, [ALLOWED_POD], plain)),
                "Go peer, 20 policies": running.enter_context(peer_load(WITH_POLICIES, RECORDING["cases"], plain)),
            }
            measures = [partial(load.cost, CALLS) for load in loads.values()] + [partial(load.cost, CALLS // 5) for load in peers.values()]
            costs = dict(zip(loads | peers, in_turns(ROUNDS, measures), strict=True))
            resident = {name: mebibytes(load.server.process) for name, load in (loads | peers).items()}
        rates = {name: in_turns(5, [partial(load.saturate, CALLS, connections=count) for count in (1, 4)]) for name, load in loads.items()}
        curves = latency_curves(loads)
        others = other_requests(loads["default plugins"])
    (ROOT / "docs/latency.svg").write_text(draw(curves))

    half = {name: points[SHARES.index(0.5)] for name, points in curves.items()}
    print(f"| | CPU a call | resident | calls/s, 1 connection | 4 connections | p99 at {half['echo'][0]:,} calls/s |\n|---|---|---|---|---|---|")
    for name, cost in costs.items():
        speed = f"{rates[name][0]:,.0f} | {rates[name][1]:,.0f} | {half[name][1]:.2f} ms" if name in loads else "| |"
        print(f"| {name} | {cost:,.1f} us | {resident[name]:.0f} MiB | {speed} |")
    print("\n| request | CPU a call |\n|---|---|")
    for name, cost in others.items():
        print(f"| {name} | {cost:.1f} us |")

    targets = Targets()
    for name, least in (("default plugins", 6), ("20 policies", 15)):
        lead, share = costs[f"Go peer, {name}"] / costs[name], resident[name] / resident[f"Go peer, {name}"]
        targets.add(f"the peer's CPU against admitd's, {name}", f"{lead:.1f}x", f"{least}x", lead >= least)
        targets.add(f"memory against the peer's, {name}", f"{share:.0%}", "33%", share <= 1 / 3)
    one, four = rates["20 policies"]
    targets.add("one connection's rate against four's, 20 policies", f"{one / four:.0%}", "85%", one >= 0.85 * four)
    slowest = max(p99 for _, p99 in half.values()) / half["echo"][1]
    targets.add("p99 against the echo's, at half of the peak", f"{slowest:.1f}x", "3x", slowest <= 3)
    tenfold = others["a Pod ten times the size"] / others["the Pod"]
    targets.add("CPU for a Pod ten times the size", f"{tenfold:.1f}x", "12x", tenfold <= 12)
    targets.exit()


if __name__ == "__main__":
    main()
