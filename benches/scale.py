"""What a large state costs: CPU a call and resident memory, against a small state.

The large state has 10,000 namespaces and 50,000 ServiceAccounts, and is loaded three ways: from hand-written
manifests, from a real cluster, and from that cluster's snapshot. Every answer is checked, and the exit code is 1 if a state misses a target.
"""

import argparse
import base64
import json
import statistics
import subprocess
import sys
import tempfile
import uuid
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import requests

from harness import Admitd, Cluster, binary, eventually, manifest, pod
from measure import REVIEW, Load, mebibytes, microseconds_a_call

ACCOUNTS = ["default", "app-1", "app-2", "app-3", "app-4"]
IN_FLIGHT = 16
MAX_CPU_RATIO, MAX_MIB = 1.2, 150


def namespace_name(number: int) -> str:
    return f"team-{number:05}"


def objects(namespaces: int) -> Iterator[dict[str, Any]]:
    for name in map(namespace_name, range(namespaces)):
        labels = {"kubernetes.io/metadata.name": name, "pod-security.kubernetes.io/enforce": "baseline", "team": name}
        yield manifest("v1", "Namespace", name, metadata={"labels": labels},
                       spec={"finalizers": ["kubernetes"]}, status={"phase": "Active"})
        for account in ACCOUNTS:
            yield manifest("v1", "ServiceAccount", account, name, imagePullSecrets=[{"name": f"{name}-{account}"}])


def write_manifests(path: Path, namespaces: int) -> Path:
    path.write_text("".join(f"---\n{json.dumps(obj)}\n" for obj in objects(namespaces)))
    return path


def populate(cluster: Cluster, namespaces: int) -> None:
    """Writes straight to etcd, since so many creates would take many minutes."""
    def put(obj: dict[str, Any]) -> dict[str, Any]:
        metadata = obj["metadata"]
        metadata |= {"uid": str(uuid.uuid4()), "creationTimestamp": "2025-01-01T00:00:00Z"}
        parts = ["/registry", obj["kind"].lower() + "s", metadata.get("namespace"), metadata["name"]]
        entry = {"key": "/".join(filter(None, parts)), "value": json.dumps(obj)}
        return {"requestPut": {field: base64.b64encode(text.encode()).decode() for field, text in entry.items()}}

    with requests.Session() as http:
        http.trust_env = False
        puts = map(put, objects(namespaces))
        while batch := list(islice(puts, 120)):
            http.post(f"{cluster.etcd.url}/v3/kv/txn", json={"success": batch}, timeout=60).raise_for_status()


class Subject:
    """One admitd, and the requests that fit its state."""

    def __init__(self, admitd: Admitd, namespaces: int):
        self.admitd, self.namespaces = admitd, namespaces
        eventually(lambda: admitd.process.poll() is not None or admitd.log.read_text().count(" ready"), 600)
        admitd.wait_for("/readyz")
        self.request_type, self.reply_type = admitd.message_types("Review")
        self.review: Any = admitd.channel.unary_unary(REVIEW)

    def request(self, number: int) -> tuple[bytes, str]:
        """A Pod's create, and the pull secret that it must be given. A prime scatters them over the state."""
        namespace = namespace_name(number * 7919 % self.namespaces)
        account = ACCOUNTS[number // self.namespaces % len(ACCOUNTS)]
        attributes = {"operation": "OPERATION_CREATE", "user_info": {"username": "bench"},
                      "object": json.dumps(pod(namespace, serviceAccountName=account))}
        return self.request_type(attributes=attributes).SerializeToString(), f'"{namespace}-{account}"'

    def check(self, reply: bytes, secret: str) -> None:
        decision = self.reply_type.FromString(reply).decision
        if not (decision.allowed and secret in decision.object):
            sys.exit(f"wrong answer: {decision}")

    def scattered(self, calls: int) -> None:
        pending: deque[tuple[Any, str]] = deque()
        for number, (request, secret) in enumerate([self.request(number) for number in range(calls)], 1):
            pending.append((self.review.future(request, timeout=60), secret))
            while len(pending) > (IN_FLIGHT - 1 if number < calls else 0):
                future, expected = pending.popleft()
                self.check(future.result(), expected)

    def saturated(self, calls: int) -> None:
        """h2load can keep admitd busy, but only with one body. A refusal would have another length."""
        request, secret = self.request(1)
        self.check(reply := self.review(request, timeout=60), secret)
        Load(self.admitd, REVIEW, request, reply).saturate(calls, IN_FLIGHT)

    def measure(self, calls: int) -> tuple[float, float, float]:
        """With a cluster, LimitRanger reads a namespace live every 30 s. The first pass pays for that."""
        return (microseconds_a_call(self.admitd.process, self.scattered, max(self.namespaces, calls // 2)),
                microseconds_a_call(self.admitd.process, self.scattered, calls),
                microseconds_a_call(self.admitd.process, self.saturated, 5 * calls))


def start_subjects(home: Path, running: ExitStack, namespaces: int) -> dict[str, Subject]:
    def start(flag: str, path: object, size: int = namespaces) -> Subject:
        return Subject(running.enter_context(closing(Admitd(home, flag, str(path)))), size)

    cluster = running.enter_context(closing(Cluster(home)))
    populate(cluster, namespaces)
    kubeconfig, snapshot = cluster.kubeconfig(), home / "snapshot.yaml"
    snapshot.write_bytes(subprocess.check_output([binary(), "snapshot", "--kubeconfig", kubeconfig]))
    subjects = {
        "small": start("--state", write_manifests(home / "small.yaml", 1), 1),
        "manifests": start("--state", write_manifests(home / "large.yaml", namespaces)),
        "snapshot": start("--state", snapshot),
        "cluster": start("--kubeconfig", kubeconfig),
    }
    # The peak is to include a reload, when two stores are alive.
    for name, path in [("manifests", home / "large.yaml"), ("snapshot", snapshot)]:
        path.touch()
        eventually(partial(subjects[name].admitd.metric, "admitd_state_reloads_total", result="loaded"), 600)
    return subjects


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--namespaces", type=int, default=10_000)
    parser.add_argument("--calls", type=int, default=20_000, help="in a scattered pass")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, ExitStack() as running:
        subjects = start_subjects(Path(home), running, options.namespaces)
        rounds = [{name: it.measure(options.calls) for name, it in subjects.items()} for _ in range(options.rounds)]
        cpu = {name: [statistics.median(one[name][column] for one in rounds) for column in range(3)]
               for name in subjects}
        print(f"CPU a call, as the median of {options.rounds} rounds\n")
        print("| state | first pass | scattered | saturated | resident | peak | targets |\n" + "|---" * 7 + "|")
        verdicts = []
        for name, subject in subjects.items():
            ratios = [own / small for own, small in zip(cpu[name], cpu["small"], strict=True)]
            resident, peak = mebibytes(subject.admitd.process, "VmRSS"), mebibytes(subject.admitd.process, "VmHWM")
            verdicts.append("met" if max(ratios[1:]) <= MAX_CPU_RATIO and peak < MAX_MIB else "MISSED")
            times = " | ".join(f"{own:.1f} us ({ratio:.0%})" for own, ratio in zip(cpu[name], ratios, strict=True))
            print(f"| {name} | {times} | {resident:.0f} MiB | {peak:.0f} MiB | {verdicts[-1]} |")
        return int("MISSED" in verdicts)


if __name__ == "__main__":
    sys.exit(main())
