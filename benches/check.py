"""`admitd check` on copies of the benchmark Pod, as YAML, against the 20 policies."""

import statistics
import tempfile
import time
from pathlib import Path

import yaml

from harness import binary, run, write_list
from measure import ALLOWED_POD, WITH_POLICIES, Targets


def seconds(home: Path, manifests: int, rounds: int) -> float:
    """From start to exit, as the median of some runs."""
    pod = ALLOWED_POD["submitted"]
    text = "---\n" + yaml.safe_dump(pod | {"metadata": pod["metadata"] | {"name": "NAME"}})
    folder = home / str(manifests)
    folder.mkdir()
    for first in range(0, manifests, 1000):
        numbers = range(first, min(first + 1000, manifests))
        (folder / f"{first}.yaml").write_text("".join(text.replace("name: NAME\n", f"name: pod-{number}\n") for number in numbers))
    # So many Pods would not fit in the quota.
    state = write_list(home / "state.json", [obj for obj in WITH_POLICIES if obj["kind"] != "ResourceQuota"])

    def once() -> float:
        start, report = time.perf_counter(), run(binary(), "check", "--quiet", "--state", state, folder).stdout
        if f": {manifests} admitted" not in report:
            raise SystemExit(f"wrong answers: {report[-1000:]}")
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(rounds))


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        one, many, tenfold = seconds(Path(home), 1, 21), seconds(Path(home), 10_000, 5), seconds(Path(home), 100_000, 1)
    targets = Targets()
    targets.add("1 manifest", f"{one * 1000:.0f} ms", "100 ms", one < 0.1)
    targets.add("10,000 manifests", f"{many:.2f} s", "3 s", many < 3)
    targets.add("100,000 manifests", f"{tenfold:.1f} s ({tenfold / many:.1f}x)", "about 10x", tenfold / many < 12)
    targets.exit()


if __name__ == "__main__":
    main()
