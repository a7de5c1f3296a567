"""The load test of deploy/ghz, against the example state."""

import json
from pathlib import Path

from measure import cpu_seconds, ghz, latency, mebibytes, serving


def main() -> None:
    with serving([], "--state=examples/state") as admitd:
        configuration = json.loads(Path("deploy/ghz/review.json").read_text()) | {"host": admitd.address}
        file = admitd.log.with_name("review.json")
        file.write_text(json.dumps(configuration))
        before, report = cpu_seconds(admitd.process), ghz(f"--config={file}")
        cost = (cpu_seconds(admitd.process) - before) / report["count"] * 1e6
        if admitd.metric("admitd_call_duration_seconds_count", result="allowed") != configuration["total"]:
            raise SystemExit("not every call was allowed")
        print("| calls | errors | calls/s | p50 | p99 | CPU a call | resident |\n" + "|---" * 7 + "|")
        print(f"| {report['count']:,} | {sum(report['errorDistribution'].values())} | {report['rps']:,.0f} | "
              f"{latency(report, 50):.2f} ms | {latency(report, 99):.2f} ms | {cost:.0f} us | {mebibytes(admitd.process):.0f} MiB |")


if __name__ == "__main__":
    main()
