"""What a large store costs: an Apply and a call with 100,000 tenants against 100, and the charges a second.

A tenant is a Namespace, a quota, and a ConfigMap that a policy takes as its params. Both stores sync to disk.
Every answer is checked, and the exit code is 1 if a target is missed.
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from harness import manifest
from measure import REVIEW, Targets, in_turns, mebibytes, microseconds_a_call
from replicas import ORDER_DEFINITION, Etcd, Replica, order, tenant

SMALL, TENANTS_A_BATCH = 100, 500
MAX_APPLY_RATIO, MAX_CALL_RATIO = 2, 1.2
RESOURCE = {"group": "shop.example.com", "version": "v1", "resource": "orders"}
POLICIES = "admissionregistration.k8s.io/v1"
RULES = [
    ORDER_DEFINITION,
    manifest(POLICIES, "ValidatingAdmissionPolicy", "plan", spec={
        "paramKind": {"apiVersion": "v1", "kind": "ConfigMap"},
        "matchConstraints": {"resourceRules": [
            {"apiGroups": ["shop.example.com"], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["orders"]}]},
        "validations": [{"expression": "params.data.tenant == object.metadata.namespace"}]}),
    manifest(POLICIES, "ValidatingAdmissionPolicyBinding", "plan", spec={
        "policyName": "plan", "validationActions": ["Deny"], "paramRef": {"name": "plan", "parameterNotFoundAction": "Deny"}}),
]


def objects_of(number: int) -> list[dict]:
    name = f"t{number}"
    return [*tenant(name, 10**9), manifest("v1", "ConfigMap", "plan", name, data={"tenant": name})]


class Subject:
    """One admitd, with so many tenants in its store."""

    def __init__(self, admitd: Replica, tenants: int):
        self.admitd, self.tenants, self.numbers = admitd, tenants, count()
        self.request_type, self.reply_type = admitd.message_types("Review")
        admitd.apply(RULES)
        for first in range(0, tenants, TENANTS_A_BATCH):
            admitd.apply([obj for number in range(first, min(first + TENANTS_A_BATCH, tenants)) for obj in objects_of(number)])

    def any_tenant(self) -> int:
        """A prime scatters them over the state."""
        return next(self.numbers) * 7919 % self.tenants

    def apply_milliseconds(self, applies: int) -> float:
        """With the calls that follow an Apply, which would pay for any index that it had made stale."""
        def once() -> float:
            number, started = self.any_tenant(), time.perf_counter()
            revision = self.admitd.apply(objects_of(number))
            handles = self.admitd.call("Handles", {"operation": "OPERATION_CREATE", "resource": RESOURCE})
            decision = self.admitd.review(order(f"t{number}", "o"), minRevision=revision, dryRun=True)
            if not (handles["handles"] and decision["allowed"]):
                sys.exit(f"wrong answer: {decision}")
            return (time.perf_counter() - started) * 1e3

        return statistics.median(once() for _ in range(applies))

    def creates(self, calls: int, choose: Callable[[], int], dry_run: bool) -> list[bytes]:
        orders = (order(f"t{choose()}", f"o{time.monotonic_ns()}") for _ in range(calls))
        attributes = ({"operation": "OPERATION_CREATE", "object": json.dumps(it), "dry_run": dry_run} for it in orders)
        return [self.request_type(attributes=it).SerializeToString() for it in attributes]

    def send(self, requests: list[bytes], in_flight: int) -> None:
        review: Any = self.admitd.channel.unary_unary(REVIEW)
        pending: deque[Any] = deque()
        for number, request in enumerate(requests, 1):
            pending.append(review.future(request, timeout=60))
            while len(pending) > (in_flight - 1 if number < len(requests) else 0):
                decision = self.reply_type.FromString(pending.popleft().result()).decision
                if not (decision.allowed and len(decision.charges) == 1):
                    sys.exit(f"wrong answer: {decision}")

    def call_microseconds(self, calls: int) -> float:
        """admitd's CPU time for a dry run, which reads the namespace, the params and the quota."""
        requests = self.creates(calls, self.any_tenant, dry_run=True)
        return microseconds_a_call(self.admitd.process, lambda _: self.send(requests, 16), calls)

    def charges_a_second(self, calls: int, choose: Callable[[], int]) -> float:
        requests, started = self.creates(calls, choose, dry_run=False), time.perf_counter()
        self.send(requests, 128)
        return calls / (time.perf_counter() - started)


def measure(name: str, subjects: list[Subject], options: argparse.Namespace, targets: Targets) -> None:
    large = subjects[1]
    few, many = in_turns(5, [partial(it.apply_milliseconds, 30) for it in subjects])
    targets.add(f"{name}: an Apply", f"{many:.2f} ms against {few:.2f} ms", "within 2x", many <= MAX_APPLY_RATIO * few)
    few, many = in_turns(5, [partial(it.call_microseconds, options.calls) for it in subjects])
    targets.add(f"{name}: CPU a call", f"{many:.0f} us against {few:.0f} us", "within 20%", many <= MAX_CALL_RATIO * few)
    hot, spread = in_turns(3, [partial(large.charges_a_second, options.calls, it) for it in (lambda: 0, large.any_tenant)])
    print(f"| {name}: charges a second | {hot:,.0f} on one quota, {spread:,.0f} on many | | |")
    print(f"| {name}: resident | {mebibytes(large.admitd.process):.0f} MiB | | |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tenants", type=int, default=100_000)
    parser.add_argument("--calls", type=int, default=3000, help="in one round")
    options = parser.parse_args()
    targets = Targets()
    for name in ("file", "etcd"):
        with tempfile.TemporaryDirectory() as folder, ExitStack() as running:
            home = Path(folder)
            subjects: list[Subject] = []
            for size in (SMALL, options.tenants):
                store = running.enter_context(closing(Etcd(home))).store if name == "etcd" else f"--store={home}/{len(subjects)}.db"
                subjects.append(Subject(running.enter_context(closing(Replica(home, store))), size))
            measure(name, subjects, options, targets)
    targets.exit()


if __name__ == "__main__":
    main()
