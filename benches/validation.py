"""What `--validate=strict` adds to the CPU time of a Review: for the benchmark Pod, and for lists of 1,000 and 10,000 items."""

import copy
from functools import partial
from statistics import median

from measure import ALLOWED_POD, WITHOUT_POLICIES, Load, Targets, microseconds_a_call, serving
from workloads import POD, case

ROUNDS = 41


def with_lists(count: int) -> dict:
    """The Pod with so many more volumes, mounts, variables, ports and tolerations."""
    pod, numbers = copy.deepcopy(POD), range(10_000, 10_000 + count)
    spec, container = pod["spec"], pod["spec"]["containers"][0]
    spec["volumes"] += [{"name": f"v{n}", "emptyDir": {}} for n in numbers]
    spec["tolerations"] = [{"key": f"k{n}", "operator": "Exists"} for n in numbers]
    container["volumeMounts"] += [{"name": f"v{n}", "mountPath": f"/{n}"} for n in numbers]
    container["env"] += [{"name": f"E{n}"} for n in numbers]
    container["ports"] += [{"name": f"p{n}", "containerPort": n, "protocol": "TCP"} for n in numbers]
    return case(pod, "pods")


def cost(load: Load, calls: int, in_flight: int) -> float:
    return microseconds_a_call(load.server.process, partial(load.saturate, in_flight=in_flight, connections=1), calls)


def main() -> None:
    targets, added = Targets(), []
    with serving(WITHOUT_POLICIES) as off, serving(WITHOUT_POLICIES, "--validate=strict") as on:
        for request, calls, in_flight in ((ALLOWED_POD, 3000, 4), (with_lists(1_000), 50, 1), (with_lists(10_000), 5, 1)):
            loads = [Load.of(admitd, request) for admitd in (off, on)]
            # The machine's speed drifts by more than the difference, so each round gives its own.
            rounds = [[cost(load, calls, in_flight) for load in loads] for _ in range(ROUNDS)]
            added.append((median(validated - without for without, validated in rounds), median(without for without, _ in rounds)))
    (pod, whole), (thousand, _), (tenfold, _) = added
    targets.add("added for the Pod", f"{pod:.1f} us to {whole:.1f}", "15 us", pod <= 15)
    targets.add("added for lists of 10,000, against 1,000", f"{tenfold:,.0f} us against {thousand:,.0f}, {tenfold / thousand:.1f}x",
                "about 10x", tenfold < 15 * thousand)
    targets.exit()


if __name__ == "__main__":
    main()
