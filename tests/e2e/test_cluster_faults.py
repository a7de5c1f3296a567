"""admitd when its cluster is down, or does not let it read."""

import subprocess

from cluster import free_port, stop
from harness import binary, eventually, manifest, pod, unique

RBAC = "rbac.authorization.k8s.io/v1"
STALENESS = "admitd_state_staleness_seconds"


def test_an_api_server_restart_is_survived(cluster, serve):
    namespace = cluster.namespace()
    cluster.create(manifest("v1", "ServiceAccount", "doomed", namespace))
    admitd = serve("--kubeconfig", cluster.kubeconfig())
    assert admitd.metric(STALENESS) == 0

    stop(cluster.process)
    try:
        cluster.etcd.keep_only(cluster.etcd.keys() - {f"/registry/serviceaccounts/{namespace}/doomed"})
        eventually(lambda: all(admitd.metric(STALENESS, resource=name) > 1 for name in ("namespaces", "limitranges")))
        assert admitd.is_ready()
        assert admitd.review(pod(namespace, serviceAccountName="doomed"))["allowed"]
        unknown = admitd.review(pod(unique("unknown")))
        assert (unknown["allowed"], unknown["status"]["code"]) == (False, 500)
        assert "cannot get namespaces" in unknown["message"]
        assert "cannot get serviceaccounts" in admitd.review(pod(namespace, serviceAccountName="other"))["message"]
    finally:
        cluster.restart()

    # The new API server has no history, so only a new list can show the deletion.
    eventually(lambda: "not found" in admitd.review(pod(namespace, serviceAccountName="doomed"))["message"])
    assert admitd.metric("admitd_state_watch_errors_total", resource="serviceaccounts", reason="gone") >= 1
    eventually(lambda: admitd.metric(STALENESS) == 0)
    cluster.delete(manifest("v1", "Namespace", namespace))
    eventually(lambda: "being terminated" in admitd.review(pod(namespace))["message"])


def test_without_its_cluster_admitd_is_not_ready_and_allows_nothing(cluster, serve):
    kubeconfig = cluster.kubeconfig(server=f"https://127.0.0.1:{free_port()}")
    admitd = serve("--kubeconfig", kubeconfig, ready=False)
    decision = admitd.review(pod("default"), timeout=3)
    assert decision["message"] == 'pods "web" is forbidden: not yet ready to handle request'
    assert not decision["allowed"] and not admitd.is_ready()

    snapshot = subprocess.run([binary(), "snapshot", "--kubeconfig", kubeconfig], capture_output=True, text=True, check=False)
    assert (snapshot.returncode, snapshot.stdout) == (2, "")
    assert "Connection refused" in snapshot.stderr


def test_each_missing_permission_is_named_and_granting_it_is_enough(cluster, create, serve):
    namespace = cluster.namespace()
    token = cluster.token(namespace)
    role = create(manifest(RBAC, "ClusterRole", namespace, rules=[]))
    create(manifest(RBAC, "ClusterRoleBinding", namespace, roleRef={"kind": "ClusterRole", "name": namespace},
                    subjects=[{"kind": "ServiceAccount", "name": "default", "namespace": namespace}]))
    rules = []

    def grant(verb, *resources):
        rules.append({"apiGroups": ["", "apiextensions.k8s.io"], "resources": resources, "verbs": [verb]})
        cluster.patch(role, {"rules": rules})

    quota = cluster.create(manifest("v1", "ResourceQuota", "limit", namespace, spec={"hard": {"pods": "9"}}))
    cluster.patch(quota, {"status": {"hard": {"pods": "9"}, "used": {"pods": "0"}}}, "status")
    flags = ["--kubeconfig", cluster.kubeconfig(token), "--only-admission-plugins=NamespaceLifecycle,ResourceQuota"]
    watched = ["namespaces", "resourcequotas", "customresourcedefinitions"]
    snapshot = subprocess.run([binary(), "snapshot", *flags], capture_output=True, text=True, check=False)
    assert snapshot.returncode == 2
    assert all(f"admitd needs permission to list {resource}" in snapshot.stderr for resource in watched)

    admitd = serve(*flags, "--charge-quota", ready=False)
    for verb in ("list", "watch"):
        eventually(lambda verb=verb: f"admitd needs permission to {verb} namespaces" in admitd.log.read_text())
        assert not admitd.is_ready()
        grant(verb, *watched)
    eventually(admitd.is_ready)

    assert "admitd needs permission to get namespaces" in admitd.review(pod("nowhere"))["message"]
    grant("get", "namespaces")
    eventually(lambda: admitd.review(pod("nowhere"))["message"] == 'namespaces "nowhere" not found')

    assert "admitd needs permission to update resourcequotas/status" in admitd.review(pod(namespace))["message"]
    grant("update", "resourcequotas/status")
    eventually(lambda: admitd.review(pod(namespace))["allowed"])
