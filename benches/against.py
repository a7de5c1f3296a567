"""The CPU time of a call, its p99, memory and the time to start, against that of another build of admitd, such as the last release."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from measure import IN_FLIGHT, WITH_POLICIES, WITHOUT_POLICIES, Load, Targets, in_turns, mebibytes, p99_at, serving

ROUNDS, CALLS = 11, 10_000
STATES = {"default plugins": WITHOUT_POLICIES, "20 policies": WITH_POLICIES}


def start_milliseconds(binary: str, state: Path) -> float:
    """Until the server logs its address, which it does once the state has loaded."""
    started = time.perf_counter()
    with subprocess.Popen([binary, "serve", "--listen=127.0.0.1:0", "--state", state], stderr=subprocess.PIPE, text=True) as server:
        listens = any("127.0.0.1:" in line for line in server.stderr or ())
        elapsed = time.perf_counter() - started
        server.kill()
    if not listens:
        sys.exit(f"{binary} did not start")
    return elapsed * 1e3


def resident(binary: str, state: list[dict]) -> float:
    """Most of it is the binary's own pages. How many of them Linux maps depends on where it loads them, so each start differs."""
    with serving(state, program=binary) as admitd:
        Load.of(admitd).saturate(CALLS)
        return mebibytes(admitd.process)


def main(other: str, own: str) -> None:
    targets = Targets()
    for name, state in STATES.items():
        with ExitStack() as running:
            loads = [Load.of(running.enter_context(serving(state, program=binary))) for binary in (other, own)]
            before, now = in_turns(ROUNDS, [partial(load.cost, CALLS) for load in loads])
            half = int(loads[0].ghz(f"--concurrency={IN_FLIGHT}", "--total=10000")["rps"] / 2)
            p99_before, p99_now = in_turns(7, [partial(p99_at, load, half) for load in loads])
            lone_before, lone_now = in_turns(5, [partial(load.saturate, CALLS // 5, 1, 1) for load in loads])
            file = loads[0].server.log.with_name("state.json")
            start_before, start_now = in_turns(41, [partial(start_milliseconds, binary, file) for binary in (other, own)])
        memory_before, memory_now = in_turns(ROUNDS, [partial(resident, binary, state) for binary in (other, own)])
        targets.add(f"CPU a call, {name}", f"{now:.1f} us against {before:.1f}, {now / before:.3f}x", "1.05x", now <= 1.05 * before)
        targets.add(f"resident memory, {name}", f"{memory_now:.1f} MiB against {memory_before:.1f}", "1.1x", memory_now <= 1.1 * memory_before)
        targets.add(f"time to start, {name}", f"{start_now:.1f} ms against {start_before:.1f}", "1.1x", start_now <= 1.1 * start_before)
        targets.add(f"p99 at {half:,} calls/s, {name}", f"{p99_now:.2f} ms against {p99_before:.2f}", "1x", p99_now <= p99_before)
        targets.add(f"a lone call, {name}", f"{1e6 / lone_now:.0f} us against {1e6 / lone_before:.0f}", "1x", lone_now >= lone_before)
    targets.exit()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: benches/run against OTHER_ADMITD")
    # How a file came into the page cache changes its resident size by a tenth, so both come the same way.
    with tempfile.TemporaryDirectory() as folder:
        main(shutil.copy(sys.argv[1], f"{folder}/other"), shutil.copy(os.environ["ADMITD"], f"{folder}/own"))
