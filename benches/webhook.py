"""What one webhook that does nothing adds to a call. A second admitd is that webhook."""

import statistics
import tempfile
from pathlib import Path
from typing import Any

from cluster import free_port
from harness import webhook_configuration
from hooks import Hooks
from measure import ALLOWED_POD, WITHOUT_POLICIES, Load, Targets, serving

ROUNDS, CALLS = 5, 10_000


def connections_to(port: int) -> int:
    """Open ones, and those closed within the last minute."""
    return sum(line.split()[2].endswith(f":{port:04X}") for line in Path("/proc/net/tcp").read_text().splitlines())


def main() -> None:
    targets = Targets()
    for phase, route in (("Validating", "validate"), ("Mutating", "mutate")):
        with tempfile.TemporaryDirectory() as home:
            hooks, port = Hooks(Path(home)), free_port()
            hooks.host = f"127.0.0.1:{port}"
            configuration: Any = hooks.fill(webhook_configuration(phase, route, "pods"))
            flags = [f"--webhook-listen={hooks.host}", f"--webhook-tls-cert-file={home}/hook.crt",
                     f"--webhook-tls-private-key-file={home}/hook.key"]
            with serving([], *flags) as hook, serving(WITHOUT_POLICIES) as plain, serving([*WITHOUT_POLICIES, configuration]) as calling:
                without, with_hook = Load.of(plain), Load.of(calling, {"request": ALLOWED_POD["request"]})
                added = statistics.median(with_hook.cost(CALLS) - without.cost(CALLS) for _ in range(ROUNDS))
                calls, connections = hook.metric("admitd_call_duration_seconds_count", result="allowed"), connections_to(port)
        targets.add(f"CPU added by a {phase.lower()} webhook", f"{added:.0f} us", "150 us", added <= 150)
        targets.add(f"connections for its {calls:,.0f} calls", str(connections), "reused", calls > ROUNDS * CALLS > 100 * connections)
    targets.exit()


if __name__ == "__main__":
    main()
