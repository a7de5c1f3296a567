"""More calls than admitd can take, floods of large objects and of small ones that grow, and SIGTERM under load."""

import json
import socket
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import grpc

from harness import manifest, pod, webhook_configuration
from hooks import Hooks
from measure import ALLOWED_POD, IN_FLIGHT, REVIEW, WITH_POLICIES, WITHOUT_POLICIES, Load, Targets, mebibytes, serving

SECONDS = 15


def costly_state(validations: int) -> list[dict]:
    group, rule = "admissionregistration.k8s.io/v1", {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["*"], "resources": ["pods"]}
    validation = {"expression": "lists.range(300).all(a, lists.range(300).all(b, a + b >= 0))"}
    spec = {"matchConstraints": {"resourceRules": [rule]}, "validations": [validation] * validations}
    return [*WITHOUT_POLICIES, manifest(group, "ValidatingAdmissionPolicy", "costly", spec=spec),
            manifest(group, "ValidatingAdmissionPolicyBinding", "costly", spec={"policyName": "costly", "validationActions": ["Deny"]})]


def five_times_the_capacity(targets: Targets, deadline: int) -> None:
    with serving(costly_state(4)) as admitd:
        load = Load.of(admitd)
        before = load.saturate(400)
        report = load.ghz("--async", f"--rps={int(5 * before)}", f"--duration={SECONDS}s", f"--timeout={deadline}s", "--duration-stop=ignore")
        # A shared machine's speed drifts.
        peak = (before + load.saturate(400)) / 2
        kept, memory = report["statusCodeDistribution"].get("OK", 0) / SECONDS / peak, mebibytes(admitd.process, "VmHWM")
    targets.add(f"answers at 5x the peak of {peak:.0f}/s, with deadlines of {deadline} s", f"{kept:.0%}, in {memory:.0f} MiB", "80%", kept >= 0.8)


def flood(targets: Targets, name: str, fields: dict) -> None:
    request = ALLOWED_POD["request"] | {"namespace": "default", "name": "web", "object": pod("default", **fields)}
    size = len(json.dumps(request["object"], separators=(",", ":")))
    with serving(WITHOUT_POLICIES) as admitd:
        Load.of(admitd, {"request": request}).h2load(f"-D{SECONDS}", "-c16", "-m16")
        answers, memory = admitd.metric("admitd_call_duration_seconds_count", result="allowed"), mebibytes(admitd.process, "VmHWM")
    targets.add(f"peak memory with 256 objects of {size / 2**20:.1f} MiB in flight: {name}",
                f"{memory:.0f} MiB, {answers / SECONDS:.0f} answers/s", "512 MiB", memory < 512)


def growing_pods() -> dict[str, dict]:
    def with_metadata(metadata: dict, **spec: Any) -> dict:
        plain = pod("default", **spec)
        return plain | {"metadata": plain["metadata"] | metadata}

    profile = {"container.apparmor.security.beta.kubernetes.io/": "localhost/" + "x" * 200_000}
    spread = {"labelSelector": {}, "matchLabelKeys": ["a"] * 30_000}
    return {
        "an AppArmor profile for 30,000 containers": with_metadata({"annotations": profile}, initContainers=[{}] * 30_000),
        "a long token volume in 10,000 containers":
            pod("default", volumes=[{"name": "kube-api-access-" + "x" * 30_000}], initContainers=[{}] * 10_000),
        "a label for 30,000 matchLabelKeys": with_metadata({"labels": {"a": "x" * 100_000}}, topologySpreadConstraints=[spread]),
        "a million empty containers": pod("default", initContainers=[{}] * 1_000_000),
    }


def flood_that_grows(targets: Targets, name: str, obj: dict, state: list[dict], result: str) -> None:
    """`result` is how at least one call must end. Else the flood never reached what it is to measure."""
    with serving(state) as admitd:
        sent, _ = admitd.message_types("Review")
        request = sent(attributes={"operation": "OPERATION_CREATE", "object": json.dumps(obj, separators=(",", ":"))})
        Load(admitd, REVIEW, request.SerializeToString(), b"").h2load(f"-D{SECONDS}", "-c16", "-m16")
        ended = admitd.metric("admitd_call_duration_seconds_count", result=result)
        memory = mebibytes(admitd.process, "VmHWM")
    targets.add(f"peak memory with 256 Pods of {request.ByteSize() / 1024:,.0f} KiB in flight: {name}",
                f"{memory:.0f} MiB, {ended:.0f} {result}", "512 MiB", memory < 512 and ended > 0)


def flood_that_waits(targets: Targets) -> None:
    """The webhook is a socket that never answers."""
    with tempfile.TemporaryDirectory() as home, socket.create_server(("127.0.0.1", 0)) as silent:
        hooks = Hooks(Path(home))
        hooks.host = f"127.0.0.1:{silent.getsockname()[1]}"
        configuration: Any = hooks.fill(webhook_configuration("Validating", "validate", "pods"))
        flood_that_grows(targets, "20,000 empty containers that wait on a webhook", pod("default", initContainers=[{}] * 20_000),
                         [*WITHOUT_POLICIES, configuration], "unavailable")


def sigterm_under_load(targets: Targets) -> None:
    """Every call is either answered, or refused before admitd has begun it."""
    with serving(WITH_POLICIES, "--decision-log=-") as admitd:
        load, endings = Load.of(admitd), Counter[str]()

        def call_until_refused(_: int) -> list[str]:
            seen = []
            try:
                while True:
                    reply = load.call()
                    seen.append("OK" if len(reply) == len(load.reply) else "WRONG")
            except grpc.RpcError as error:
                return [*seen, error.code().name]

        with ThreadPoolExecutor(IN_FLIGHT) as pool:
            callers = pool.map(call_until_refused, range(IN_FLIGHT))
            time.sleep(3)
            admitd.process.terminate()
            for seen in callers:
                endings.update(seen)
        code, decided = admitd.process.wait(), admitd.log.read_text().count('"allowed":true') - 1
    lost = decided - endings["OK"]
    targets.add("calls lost at SIGTERM", f"{lost} of {decided:,}", "0", (lost, code, set(endings)) == (0, 0, {"OK", "UNAVAILABLE"}))


def main() -> None:
    targets = Targets()
    for deadline in (1, 10):
        five_times_the_capacity(targets, deadline)
    flood(targets, "one long string", {"hostname": "x" * 3_100_000})
    flood(targets, "many small containers", {"initContainers": [{"name": "c", "image": "i" * 200}] * 13_700})
    flood(targets, "tiny unknown values", {"unknown": [[0]] * 775_000})
    for name, obj in growing_pods().items():
        flood_that_grows(targets, name, obj, WITHOUT_POLICIES, "invalid")
    flood_that_waits(targets)
    sigterm_under_load(targets)
    targets.exit()


if __name__ == "__main__":
    main()
