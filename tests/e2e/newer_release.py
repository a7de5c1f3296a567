"""A real cluster that is upgraded to the newest release under a running admitd.

    tools/reference/build 1.37.3 target/reference/1.37.3
    NEWER_APISERVER=$PWD/target/reference/1.37.3/kube-apiserver tests/e2e/run newer_release.py
"""

import json
import os
from contextlib import closing

from harness import Cluster, binary, eventually, manifest, pod, run

RESIZE = {"operation": "UPDATE", "subresource": "resize"}
REFUSAL = "node didn't have enough allocatable resources: cpu, requested: 2000, allocatable: 1000"


def with_cpu(stored, amount):
    resized = json.loads(json.dumps(stored))
    resized["spec"]["containers"][0]["resources"] = {"requests": {"cpu": amount}}
    return resized


def test_the_version_is_detected_followed_and_kept_in_a_snapshot(serve, tmp_path):
    with closing(Cluster(tmp_path)) as cluster:
        namespace = cluster.namespace()
        cluster.create(manifest("v1", "Node", "small", status={"allocatable": {"cpu": "1"}}))
        stored = cluster.create(with_cpu(pod(namespace, nodeName="small"), "100m"))
        kubeconfig = f"--kubeconfig={cluster.kubeconfig()}"

        def both_say(admitd):
            """The message of the cluster and of admitd for a resize beyond the node."""
            grown = with_cpu(stored, "2")
            reply = cluster.call("PUT", cluster.path(stored) + "/resize", grown, params={"dryRun": "All"})
            return reply.json().get("message", ""), admitd.review(grown, oldObject=stored, **RESIZE)["message"]

        running = serve(kubeconfig)
        assert running.metric("admitd_kubernetes_version_info", version="1.34", source="cluster") == 1
        assert both_say(running) == ("", "")

        cluster.process.args[0] = os.environ["NEWER_APISERVER"]
        cluster.restart()
        newer = "1." + cluster.must("GET", "/version")["minor"]
        eventually(lambda: f"deciding as Kubernetes {newer}" in running.log.read_text())

        snapshot = tmp_path / "snapshot.yaml"
        snapshot.write_text(run(binary(), "snapshot", kubeconfig).stdout)
        for admitd, source in ((running, "cluster"), (serve(kubeconfig), "cluster"), (serve(f"--state={snapshot}"), "snapshot")):
            assert admitd.metric("admitd_kubernetes_version_info", version=newer, source=source) == 1
            assert both_say(admitd) == (f'pods "web" is forbidden: {REFUSAL}',) * 2


def test_a_pod_has_paid_for_the_claim_that_the_scheduler_makes_for_it(serve, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(os.environ["NEWER_APISERVER"]), prepend=os.pathsep)
    with closing(Cluster(tmp_path)) as cluster:
        namespace, full = cluster.namespace(), {"requests.example.com/gpu": "1"}
        cluster.create(manifest("resource.k8s.io/v1", "DeviceClass", "gpu", spec={"extendedResourceName": "example.com/gpu"}))
        asking = pod(namespace)
        asking["spec"]["containers"][0]["resources"] = {"limits": {"example.com/gpu": "1"}}
        owner = {"apiVersion": "v1", "kind": "Pod", "name": "web", "controller": True,
                 "uid": cluster.create(asking)["metadata"]["uid"]}
        quota = cluster.create(manifest("v1", "ResourceQuota", "q", namespace, spec={"hard": full}))
        cluster.patch(quota, {"status": {"hard": full, "used": full}}, "status")
        # NodeRestriction makes the cache keep other fields of Pods than quota needs.
        admitd = serve(f"--kubeconfig={cluster.kubeconfig()}", "--enable-admission-plugins=NodeRestriction")

        def claim(name, **metadata):
            return manifest("resource.k8s.io/v1", "ResourceClaim", name, namespace, metadata=metadata,
                            spec={"devices": {"requests": [{"name": "r", "exactly": {"deviceClassName": "gpu"}}]}})

        its_own = {"ownerReferences": [owner], "annotations": {"resource.kubernetes.io/extended-resource-claim": "true"}}
        assert "exceeded quota" in admitd.review(claim("a"))["message"]
        assert admitd.review(claim("a", **its_own))["allowed"]
        cluster.create(claim("a", **its_own))
        assert "exceeded quota" in admitd.review(claim("b", **its_own))["message"]
