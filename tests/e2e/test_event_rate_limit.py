"""EventRateLimit's refusal depends on time, so no recording holds it. Here both sides get the same Events."""

import json
from contextlib import closing

from harness import Cluster, eventually, manifest, unique

SCOPES = ("Server", "Namespace", "User", "SourceAndObject")
CONFIGURATION = {
    "apiVersion": "apiserver.config.k8s.io/v1", "kind": "AdmissionConfiguration",
    "plugins": [{"name": "EventRateLimit", "configuration": {
        "apiVersion": "eventratelimit.admission.k8s.io/v1alpha1", "kind": "Configuration",
        "limits": [{"type": scope, "qps": 1, "burst": 1} for scope in SCOPES]}}]}
POD = {"apiVersion": "v1", "kind": "Pod", "namespace": "default", "name": "web", "uid": "1234"}


def core_event():
    return manifest("v1", "Event", unique("e"), "default", involvedObject=POD,
                    source={"component": "kubelet", "host": "worker"})


def group_event():
    return manifest("events.k8s.io/v1", "Event", unique("e"), "default", regarding=POD, type="Normal", action="Pull",
                    reason="Pulled", eventTime="2026-01-01T00:00:00.000000Z", reportingController="example.com/c",
                    reportingInstance="c-1")


def refusal_by_every_limit(send):
    def attempt():
        status = send(core_event())
        return status.get("message", "").count("limit reached") == len(SCOPES) and status

    status = eventually(attempt)
    return {key: status.get(key) for key in ("code", "reason", "message", "details")}


def test_a_flood_is_refused_as_kube_apiserver_refuses_it(tmp_path, serve):
    (tmp_path / "admission.json").write_text(json.dumps(CONFIGURATION))
    flags = ["--enable-admission-plugins=EventRateLimit", f"--admission-control-config-file={tmp_path}/admission.json"]
    admitd = serve(*flags)
    with closing(Cluster(tmp_path, flags)) as cluster:
        real = refusal_by_every_limit(lambda event: cluster.call("POST", cluster.path(event, named=False), event).json())
        assert real["code"] == 429
        assert refusal_by_every_limit(lambda event: admitd.review(event).get("status", {})) == real

        for _ in range(10):
            cluster.create(group_event())
            assert admitd.review(group_event())["allowed"]
