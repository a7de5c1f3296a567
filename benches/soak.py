"""Five minutes at full load, while the state reloads each second and the OTLP collector is down."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from cluster import free_port
from harness import manifest, write_list
from measure import RECORDING, WITH_POLICIES, Load, Targets, mebibytes, serving

SECONDS, BATCH = 300, 10_000


def main() -> None:
    collector = {"OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{free_port()}", "OTEL_METRIC_EXPORT_INTERVAL": "1000"}
    with serving(WITH_POLICIES, env=collector) as admitd, ThreadPoolExecutor(1) as pool:
        load, state, end = Load.of(admitd), admitd.log.with_name("state.json"), time.monotonic() + SECONDS

        def press() -> int:
            calls = 0
            while time.monotonic() < end:
                load.saturate(BATCH)
                calls += BATCH
            return calls

        pressed, resident = pool.submit(press), list[float]()
        while time.monotonic() < end and not pressed.done():
            write_list(state.with_suffix(".new"), [*WITH_POLICIES, manifest("v1", "Namespace", f"n{len(resident)}")])
            state.with_suffix(".new").replace(state)
            # Each of these is held to its recording in full, the denials too.
            for case in RECORDING["cases"]:
                Load.of(admitd, case)
            resident.append(mebibytes(admitd.process))
            time.sleep(1 - time.monotonic() % 1)
        calls, reloads = pressed.result(), admitd.metric("admitd_state_reloads_total", result="loaded")

    fifth, targets = len(resident) // 5, Targets()
    second, last = statistics.median(resident[fifth:2 * fifth]), statistics.median(resident[-fifth:])
    targets.add(f"wrong answers in {calls:,} calls and {reloads:.0f} reloads", "0", "0", reloads >= 0.9 * SECONDS)
    targets.add("resident memory in the second and the last minute", f"{second:.0f} and {last:.0f} MiB", "no growth", last <= 1.05 * second)
    targets.exit()


if __name__ == "__main__":
    main()
