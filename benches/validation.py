"""What `--validate=strict` adds to the CPU time of a Review: for the benchmark Pod, and for lists of 1,000 and 10,000 items."""

import copy
from functools import partial
from statistics import median

from measure import ALLOWED_POD, CONNECTIONS, IN_FLIGHT, WITHOUT_POLICIES, Load, Targets, microseconds_a_call, serving
from workloads import POD, case

ROUNDS = 41


def not_plain(count: int) -> dict:
    """The Pod with so many more volumes, mounts, variables, ports and tolerations. The last field that is looked at shows
    that it is not plain, so it pays both for that look and for the rules."""
    pod, numbers = copy.deepcopy(POD), range(10_000, 10_000 + count)
    spec, container = pod["spec"], pod["spec"]["containers"][0]
    spec["topologySpreadConstraints"][0]["nodeTaintsPolicy"] = "Honor"
    spec["volumes"] += [{"name": f"v{n}", "emptyDir": {}} for n in numbers]
    spec["tolerations"] = [{"key": f"k{n}", "operator": "Exists"} for n in numbers]
    container["volumeMounts"] += [{"name": f"v{n}", "mountPath": f"/{n}"} for n in numbers]
    container["env"] += [{"name": f"E{n}"} for n in numbers]
    container["ports"] += [{"name": f"p{n}", "containerPort": n, "protocol": "TCP"} for n in numbers]
    return case(pod, "pods")


def main() -> None:
    targets = Targets()
    with serving(WITHOUT_POLICIES) as off, serving(WITHOUT_POLICIES, "--validate=strict") as on:
        def added(request: dict, calls: int, in_flight: int, connections: int = 1) -> tuple[float, float]:
            """What validation adds, and the call without it."""
            loads = [(admitd.process, partial(Load.of(admitd, request).saturate, in_flight=in_flight, connections=connections))
                     for admitd in (off, on)]
            # The machine's speed drifts by more than the difference, so each round gives its own.
            rounds = [[microseconds_a_call(process, load, calls) for process, load in loads] for _ in range(ROUNDS)]
            return median(validated - without for without, validated in rounds), median(without for without, _ in rounds)

        for in_flight, connections in ((IN_FLIGHT, CONNECTIONS), (4, 1)):
            pod, whole = added(ALLOWED_POD, 3000, in_flight, connections)
            targets.add(f"added for the Pod, {in_flight} in flight", f"{pod:.1f} us to {whole:.1f}", "15 us", pod <= 15)
        pod, whole = added(not_plain(0), 3000, IN_FLIGHT, CONNECTIONS)
        print(f"| added for a Pod that is not plain, {IN_FLIGHT} in flight | {pod:.1f} us to {whole:.1f} | | |")
        (thousand, _), (tenfold, _) = added(not_plain(1_000), 50, 1), added(not_plain(10_000), 5, 1)
    targets.add("added for lists of 10,000, against 1,000", f"{tenfold:,.0f} us against {thousand:,.0f}, {tenfold / thousand:.1f}x",
                "about 10x", tenfold < 15 * thousand)
    targets.exit()


if __name__ == "__main__":
    main()
