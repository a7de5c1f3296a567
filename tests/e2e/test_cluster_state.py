"""admitd with a real cluster as its state."""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import yaml

from harness import binary, eventually, manifest, pod, unique

RBAC = "rbac.authorization.k8s.io"
POLICIES = "admissionregistration.k8s.io/v1"
GARBAGE_COLLECTION = "--enable-admission-plugins=OwnerReferencesPermissionEnforcement"


def api_server_says(cluster, obj):
    """The message with which the API server refuses a create, or the empty one."""
    reply = cluster.call("POST", cluster.path(obj, named=False), obj, params={"dryRun": "All"})
    return "" if reply.ok else reply.json()["message"]


def quota(cluster, namespace, **hard):
    """A quota with the status that its controller would give it."""
    created = cluster.create(manifest("v1", "ResourceQuota", "limit", namespace, spec={"hard": hard}))
    return cluster.patch(created, {"status": {"hard": hard, "used": dict.fromkeys(hard, "0")}}, "status")


def let_delete_config_maps(cluster, namespace, user):
    rule = {"apiGroups": [""], "resources": ["configmaps"], "verbs": ["delete"]}
    cluster.create(manifest(f"{RBAC}/v1", "Role", "deleter", namespace, rules=[rule]))
    cluster.create(manifest(f"{RBAC}/v1", "RoleBinding", "deleter", namespace,
                            roleRef={"kind": "Role", "name": "deleter"}, subjects=[{"kind": "User", "name": user}]))


def adopt(admitd, namespace, user):
    """Gives a ConfigMap an owner, which takes the permission to delete it."""
    owner = {"apiVersion": "v1", "kind": "Pod", "name": "web", "uid": "1"}
    old = manifest("v1", "ConfigMap", "settings", namespace)
    new = manifest("v1", "ConfigMap", "settings", namespace, metadata={"ownerReferences": [owner]})
    return admitd.review(new, "UPDATE", oldObject=old, userInfo={"username": user})["message"]


def widget_definition():
    group = unique("e2e") + ".example.com"
    spec = {"type": "object", "properties": {"size": {"type": "integer", "default": 3, "description": "prose"}}}
    version = {"name": "v1", "served": True, "storage": True,
               "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}}
    return manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"widgets.{group}", spec={
        "group": group, "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [version]})


def forbid_pod_named(create, namespace, param, expression):
    """Binds a policy that refuses the Pod whose name an expression takes from the param."""
    name = unique("by-param")
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}
    create(manifest(POLICIES, "ValidatingAdmissionPolicy", name, spec={
        "paramKind": {"apiVersion": param["apiVersion"], "kind": param["kind"]},
        "matchConstraints": {"resourceRules": [rule]},
        "validations": [{"expression": f"object.metadata.name != {expression}", "message": "not that name"}]}))
    create(manifest(POLICIES, "ValidatingAdmissionPolicyBinding", name, spec={
        "policyName": name, "validationActions": ["Deny"],
        "paramRef": {"name": param["metadata"]["name"], "namespace": namespace, "parameterNotFoundAction": "Deny"},
        "matchResources": {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}}}}))


def test_a_namespace_and_an_account_created_a_moment_ago_are_honoured(cluster, serve):
    admitd = serve("--kubeconfig", cluster.kubeconfig())
    for _ in range(20):
        namespace = unique("fresh")
        assert admitd.review(pod(namespace))["message"] == f'namespaces "{namespace}" not found'
        cluster.create(manifest("v1", "Namespace", namespace))
        cluster.create(manifest("v1", "ServiceAccount", "app", namespace, imagePullSecrets=[{"name": "pull"}]))
        decision = admitd.review(pod(namespace, serviceAccountName="app"))
        assert decision["allowed"], decision
        assert decision["object"]["spec"]["imagePullSecrets"] == [{"name": "pull"}]


def test_a_terminating_namespace_refuses_creates(cluster, serve):
    judged, unseen = (manifest("v1", "Namespace", cluster.namespace()) for _ in range(2))
    admitd = serve("--kubeconfig", cluster.kubeconfig())

    # After a DELETE that admitd has judged, the very next create is refused.
    inside = pod(judged["metadata"]["name"])
    assert admitd.review(inside)["allowed"]
    assert admitd.review(None, "DELETE", oldObject=judged)["allowed"]
    assert admitd.review(inside)["allowed"]
    assert admitd.metric("admitd_cluster_requests_total", verb="get", resource="namespaces") == 1
    cluster.delete(judged)
    refusal = admitd.review(inside)["message"]
    assert refusal.endswith("because it is being terminated")
    assert refusal == eventually(lambda: api_server_says(cluster, inside))
    assert admitd.review(inside, "UPDATE", oldObject=inside)["allowed"]

    cluster.delete(unseen)
    eventually(lambda: "being terminated" in admitd.review(pod(unseen["metadata"]["name"]))["message"])


def test_permissions_are_the_clusters(cluster, serve):
    namespace, user = cluster.namespace(), unique("user")
    admitd = serve("--kubeconfig", cluster.kubeconfig(), GARBAGE_COLLECTION)
    assert "cannot set an ownerRef on a resource you can't delete" in adopt(admitd, namespace, user)
    let_delete_config_maps(cluster, namespace, user)
    eventually(lambda: adopt(admitd, namespace, user) == "")
    assert admitd.metric("admitd_cluster_requests_total", verb="create", result="ok") >= 2


def test_a_new_custom_resource_gets_its_defaults_and_serves_as_a_param(cluster, create, serve):
    namespace = cluster.namespace()
    admitd = serve("--kubeconfig", cluster.kubeconfig())
    group = create(widget_definition())["spec"]["group"]
    widget = manifest(f"{group}/v1", "Widget", "param", namespace, spec={})
    cluster.create(widget)
    forbid_pod_named(create, namespace, widget, "'web-' + string(params.spec.size)")

    eventually(lambda: admitd.review(pod(namespace, "web-3"))["message"].endswith("not that name"))
    assert admitd.review(pod(namespace, "web-4"))["allowed"]
    assert admitd.review(widget)["object"]["spec"] == {"size": 3}
    cluster.patch(widget, {"spec": {"size": 4}})
    eventually(lambda: admitd.review(pod(namespace, "web-4"))["message"].endswith("not that name"))
    assert admitd.review(pod(namespace, "web-3"))["allowed"]


def test_a_snapshot_gives_the_live_decisions(cluster, create, serve, tmp_path):
    plain, limited, leaving, secretive = (cluster.namespace() for _ in range(4))
    restricted = cluster.namespace(**{"pod-security.kubernetes.io/enforce": "restricted"})
    cluster.delete(manifest("v1", "Namespace", leaving))
    cluster.create(manifest("v1", "ServiceAccount", "app", plain, imagePullSecrets=[{"name": "pull"}]))
    limits = [{"type": "Container", "default": {"cpu": "2"}}]
    cluster.create(manifest("v1", "LimitRange", "defaults", limited, spec={"limits": limits}))
    quota(cluster, limited, **{"limits.cpu": "1"})
    priority = create(manifest("scheduling.k8s.io/v1", "PriorityClass", unique("high"), value=7))["metadata"]["name"]
    let_delete_config_maps(cluster, plain, "owner")
    param = cluster.create(manifest("v1", "ConfigMap", "param", plain, data={"name": "taboo"}))
    forbid_pod_named(create, plain, param, "params.data.name")
    secret = manifest("v1", "Secret", "param", secretive, data={"key": "aHVzaGh1c2g="},
                      metadata={"annotations": {"copy": "aHVzaGh1c2g="}})
    forbid_pod_named(create, secretive, cluster.create(secret), "params.metadata.name")

    flags = ["--kubeconfig", cluster.kubeconfig(), GARBAGE_COLLECTION]
    text = subprocess.run([binary(), "snapshot", *flags], check=True, stdout=subprocess.PIPE, text=True).stdout
    assert "aHVzaGh1c2g=" not in text and "managedFields" not in text
    assert sum(obj["kind"] == "ConfigMap" for obj in yaml.safe_load_all(text)) == 1
    (tmp_path / "snapshot.yaml").write_text(text)
    live, offline = serve(*flags), serve("--state", str(tmp_path / "snapshot.yaml"), GARBAGE_COLLECTION)

    for obj, refusal in [
        (pod(plain, serviceAccountName="app", priorityClassName=priority), ""),
        (pod(plain, serviceAccountName="gone"), 'serviceaccount "gone" not found'),
        (pod(plain, "taboo"), "not that name"),
        (pod(secretive, "param"), "not that name"),
        (pod(limited), "exceeded quota"),
        (pod(restricted), "violates PodSecurity"),
        (pod(leaving), "being terminated"),
        (pod("nowhere"), "not found"),
    ]:
        obj["spec"]["automountServiceAccountToken"] = False  # the volume would have a random name
        decision = live.review(obj)
        assert decision == offline.review(obj)
        assert refusal in decision["message"] and decision["allowed"] == (not refusal)
    assert adopt(live, plain, "owner") == adopt(offline, plain, "owner") == ""
    assert adopt(live, plain, "other") == adopt(offline, plain, "other") != ""


def test_two_replicas_that_charge_quota_admit_exactly_what_it_allows(cluster, serve):
    namespace = cluster.namespace()
    limit = quota(cluster, namespace, pods="50")
    checker = serve("--kubeconfig", cluster.kubeconfig())
    replicas = [serve("--kubeconfig", cluster.kubeconfig(), "--charge-quota") for _ in range(2)]
    assert checker.review(pod(namespace))["allowed"]
    assert replicas[0].review(pod(namespace), dryRun=True)["allowed"]
    assert cluster.get(limit)["status"]["used"] == {"pods": "0"}

    start = time.monotonic() + 1

    def create_pod(number):
        time.sleep(max(0, start - time.monotonic()))
        return replicas[number % 2].review(pod(namespace, f"web-{number}"))

    with ThreadPoolExecutor(200) as pool:
        decisions = list(pool.map(create_pod, range(200)))
    assert sum(decision["allowed"] for decision in decisions) == 50
    assert sum("exceeded quota: limit" in decision["message"] for decision in decisions) == 150
    assert cluster.get(limit)["status"]["used"] == {"pods": "50"}
    eventually(lambda: "exceeded quota" in checker.review(pod(namespace))["message"])
