"""`admitd check` on copies of the benchmark Pod, as YAML, against the 20 policies, and on bundles of thousands of one kind."""

import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import yaml

from harness import binary, manifest, run, write_list
from measure import ALLOWED_POD, WITH_POLICIES, Targets


def seconds(home: Path, manifests: int, rounds: int, a_file: int = 1000) -> float:
    """From start to exit, as the median of some runs."""
    pod = ALLOWED_POD["submitted"]
    text = "---\n" + yaml.safe_dump(pod | {"metadata": pod["metadata"] | {"name": "NAME"}})
    folder = home / f"{manifests}-{a_file}"
    folder.mkdir()
    for first in range(0, manifests, a_file):
        numbers = range(first, min(first + a_file, manifests))
        (folder / f"{first}.yaml").write_text("".join(text.replace("name: NAME\n", f"name: pod-{number}\n") for number in numbers))
    # So many Pods would not fit in the quota.
    state = write_list(home / "state.json", [obj for obj in WITH_POLICIES if obj["kind"] != "ResourceQuota"])

    def once() -> float:
        start, report = time.perf_counter(), run(binary(), "check", "--quiet", "--validate=strict", "--state", state, folder).stdout
        if f": {manifests} admitted" not in report:
            raise SystemExit(f"wrong answers: {report[-1000:]}")
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(rounds))


def definition(name: str) -> list[dict]:
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}
    spec = {"group": "example.com", "scope": "Namespaced", "names": {"kind": name.title(), "plural": name}, "versions": [version]}
    return [manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{name}.example.com", spec=spec)]


def policy(name: str) -> list[dict]:
    """With its binding, and with an object between it and the next."""
    rule = {"apiGroups": ["apps"], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["deployments"]}
    group = "admissionregistration.k8s.io/v1"
    return [manifest(group, "ValidatingAdmissionPolicy", name,
                     spec={"matchConstraints": {"resourceRules": [rule]}, "validations": [{"expression": "true"}]}),
            manifest(group, "ValidatingAdmissionPolicyBinding", name, spec={"policyName": name, "validationActions": ["Deny"]}),
            manifest("v1", "ConfigMap", name)]


def quota(name: str) -> list[dict]:
    return [manifest("v1", "ResourceQuota", name, spec={"hard": {"pods": "10"}})]


def limit_range(name: str) -> list[dict]:
    return [manifest("v1", "LimitRange", name, spec={"limits": [{"type": "Container", "max": {"cpu": "1"}}]})]


def bundle_seconds(home: Path, make: Callable[[str], list[dict]], count: int) -> float:
    """The least of three runs, each of which must admit everything."""
    bundle = write_list(home / "bundle.json", [obj for number in range(count) for obj in make(f"n{number}")])

    def once() -> float:
        start = time.perf_counter()
        run(binary(), "check", "--quiet", "--validate=strict", bundle)
        return time.perf_counter() - start

    return min(once() for _ in range(3))


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        one, tenfold = seconds(Path(home), 1, 21), seconds(Path(home), 100_000, 1)
        many = {a_file: seconds(Path(home), 10_000, 5, a_file) for a_file in (1, 1000, 10_000)}
    targets = Targets()
    targets.add("1 manifest", f"{one * 1000:.0f} ms", "100 ms", one < 0.1)
    for a_file, taken in many.items():
        targets.add(f"10,000 manifests, {a_file:,} a file", f"{taken:.2f} s", "3 s", taken < 3)
    targets.add("100,000 manifests", f"{tenfold:.1f} s ({tenfold / many[1000]:.1f}x)", "about 10x", tenfold / many[1000] < 12)
    with tempfile.TemporaryDirectory() as home:
        for name, make in {"CRDs": definition, "policies": policy, "quotas": quota, "LimitRanges": limit_range}.items():
            few, all_of_them = bundle_seconds(Path(home), make, 500), bundle_seconds(Path(home), make, 2000)
            ratio = all_of_them / few
            targets.add(f"2,000 {name}", f"{all_of_them:.2f} s ({ratio:.1f}x of 500)", "about 4x", ratio < 6)
    targets.exit()


if __name__ == "__main__":
    main()
