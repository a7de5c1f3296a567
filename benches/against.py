"""The CPU time of a call, against that of another build of admitd, such as the last release."""

import os
import sys
from contextlib import ExitStack
from functools import partial

from measure import WITH_POLICIES, WITHOUT_POLICIES, Load, Targets, in_turns, mebibytes, serving

ROUNDS, CALLS = 11, 10_000
STATES = {"default plugins": WITHOUT_POLICIES, "20 policies": WITH_POLICIES}


def main(other: str) -> None:
    targets, own = Targets(), os.environ["ADMITD"]
    for name, state in STATES.items():
        with ExitStack() as running:
            loads = []
            for binary in (other, own):
                os.environ["ADMITD"] = binary
                loads.append(Load.of(running.enter_context(serving(state))))
            before, now = in_turns(ROUNDS, [partial(load.cost, CALLS) for load in loads])
            memory_before, memory_now = (mebibytes(load.server.process) for load in loads)
        targets.add(f"CPU a call, {name}", f"{now:.1f} us against {before:.1f}, {now / before:.3f}x", "1.05x", now <= 1.05 * before)
        targets.add(f"resident memory, {name}", f"{memory_now:.1f} MiB against {memory_before:.1f}", "1.1x", memory_now <= 1.1 * memory_before)
    targets.exit()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: benches/run against OTHER_ADMITD")
    main(sys.argv[1])
