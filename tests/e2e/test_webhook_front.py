"""A kube-apiserver that calls admitd as a webhook, against one that runs the same plugins itself."""

import json
from contextlib import closing

import pytest

from cluster import free_port
from harness import Admitd, Cluster, eventually, manifest, pod, unique, webhook_configuration
from hooks import Hooks
from record import warnings_of
from replay import number_token_volumes

PLUGINS = "AlwaysPullImages,PodNodeSelector,EventRateLimit,PodSecurity"
CONFIGURATION = {"apiVersion": "apiserver.config.k8s.io/v1", "kind": "AdmissionConfiguration", "plugins": [
    {"name": "PodNodeSelector", "configuration": {"podNodeSelectorPluginConfig": {"clusterDefaultNodeSelector": "pool=shared"}}},
    {"name": "EventRateLimit", "configuration": {
        "apiVersion": "eventratelimit.admission.k8s.io/v1alpha1", "kind": "Configuration",
        "limits": [{"type": "Namespace", "qps": 1, "burst": 2}]}},
    {"name": "PodSecurity", "configuration": {
        "apiVersion": "pod-security.admission.config.k8s.io/v1", "kind": "PodSecurityConfiguration",
        "defaults": {"enforce": "baseline", "warn": "restricted"}, "exemptions": {"usernames": ["ops"]}}}]}
SHOP = unique("shop")


@pytest.fixture(scope="module")
def sides(cluster, tmp_path_factory):
    """The cluster that has admitd for a webhook, and the one that has the plugins."""
    home, port = tmp_path_factory.mktemp("front"), free_port()
    hooks = Hooks(home)
    hooks.host = f"127.0.0.1:{port}"
    (home / "admission.json").write_text(json.dumps(CONFIGURATION))
    flags = [f"--enable-admission-plugins={PLUGINS}", f"--admission-control-config-file={home}/admission.json"]
    front = [f"--webhook-listen={hooks.host}", f"--webhook-tls-cert-file={home}/hook.crt",
             f"--webhook-tls-private-key-file={home}/hook.key", f"--kubeconfig={cluster.kubeconfig()}"]
    with closing(Cluster(home, flags)) as native, closing(Admitd(home, *flags, *front)) as admitd:
        for side in (cluster, native):
            side.create(manifest("v1", "Namespace", SHOP))
            side.create(manifest("v1", "ServiceAccount", "default", SHOP))
        admitd.wait_for("/readyz")
        fields = {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": SHOP}},
                  "rules": [{"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["*"], "resources": ["*/*"]}]}
        made = [cluster.create(hooks.fill(webhook_configuration(phase, route, **fields)))
                for phase, route in (("Mutating", "mutate"), ("Validating", "validate"))]
        eventually(lambda: "nodeSelector" in str(outcome(cluster, pod(SHOP))) and outcome(cluster, pod(SHOP, hostPID=True))["code"] == 403)
        yield cluster, native
        for configuration in made:
            cluster.delete(configuration)


def outcome(side, obj, user="admin", params=(("dryRun", "All"),)):
    identity = {"Impersonate-User": user, "Impersonate-Group": "system:masters"}
    reply = side.call("POST", side.path(obj, named=False), obj, headers=identity, params=params)
    body = reply.json()
    return {"code": reply.status_code, "spec": number_token_volumes(body.get("spec"), obj), "warnings": warnings_of(reply),
            "reason": body.get("reason"), "message": body.get("message", "").rpartition("denied the request: ")[2]}


@pytest.mark.parametrize(("obj", "user", "code"), [
    (pod(SHOP, initContainers=[{"name": "first", "image": "init:1", "imagePullPolicy": "Never"}]), "admin", 201),
    (pod(SHOP, nodeSelector={"disk": "ssd"}), "admin", 201),
    (pod(SHOP, nodeSelector={"pool": "own"}), "admin", 403),
    (pod(SHOP, hostNetwork=True), "admin", 403),
    (pod(SHOP, hostNetwork=True), "ops", 201),
    (manifest("v1", "PodTemplate", "t", SHOP, template={"spec": pod(SHOP, hostPID=True)["spec"]}), "admin", 201),
])
def test_pods_fare_alike(sides, obj, user, code):
    through_admitd, native = (outcome(side, obj, user) for side in sides)
    assert through_admitd == native and native["code"] == code


def test_a_flood_of_events_is_refused_alike(sides):
    def refusal(side):
        result = outcome(side, manifest("v1", "Event", unique("e"), SHOP, involvedObject={"namespace": SHOP}), params=())
        return result["code"] != 201 and result

    through_admitd, native = (eventually(lambda side=side: refusal(side)) for side in sides)
    assert through_admitd == native and native["code"] == 429


def test_an_object_too_deep_or_large_to_read_is_denied_even_under_failure_policy_ignore(cluster, create, serve, tmp_path):
    hooks, namespace = Hooks(tmp_path), cluster.namespace()
    hooks.host = f"127.0.0.1:{free_port()}"
    serve(f"--webhook-listen={hooks.host}", f"--webhook-tls-cert-file={tmp_path}/hook.crt", f"--webhook-tls-private-key-file={tmp_path}/hook.key")
    rules = [{"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["CREATE"], "resources": ["configmaps", "controllerrevisions"]}]
    create(hooks.fill(webhook_configuration("Mutating", "mutate", failurePolicy="Ignore", rules=rules,
                                            namespaceSelector={"matchLabels": {"kubernetes.io/metadata.name": namespace}})))
    deep = manifest("apps/v1", "ControllerRevision", "deep", namespace, revision=1, data=json.loads('{"a":' * 300 + "1" + "}" * 300))
    eventually(lambda: "nested deeper than 256 levels" in outcome(cluster, deep)["message"])
    # The API server writes each of these characters as six bytes.
    large = outcome(cluster, manifest("v1", "ConfigMap", "large", namespace, data={"text": "<" * 1_500_000}))
    assert large["code"] == 413 and "more than the limit of 8388608" in large["message"]
