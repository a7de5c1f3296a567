"""What the chart renders: webhook rules that are held to admitd's own Handles, and values that it refuses."""

import itertools
import json

import pytest
import yaml

from chart import CHART, render
from harness import binary, manifest, run, write_list

TABLE = yaml.safe_load((CHART / "rules.yaml").read_text())
# No hook, so the rules are in the manifest, and no time spent on keys.
PLAIN = {"hooks": {"enabled": False}, "tls": {"existingSecret": "own"}}
EVERYTHING = [{"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["*"], "resources": ["*/*"], "scope": "Namespaced"},
              {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["namespaces"]}]
# Handles goes by the state, so every plugin must find something in it to act on.
BUSY_STATE = [
    manifest("v1", "LimitRange", "l", spec={"limits": [{"type": "Container", "max": {"cpu": 1}},
                                                       {"type": "PersistentVolumeClaim", "max": {"storage": 1}}]}),
    manifest("v1", "ResourceQuota", "q", spec={"hard": {"pods": 1, "services": 1, "requests.storage": 1, "count/jobs.batch": 1}}),
    manifest("v1", "Node", "n"),
    manifest("storage.k8s.io/v1", "StorageClass", "s", provisioner="p",
             metadata={"annotations": {"storageclass.kubernetes.io/is-default-class": "true"}}),
    manifest("networking.k8s.io/v1", "IngressClass", "i", metadata={"annotations": {"ingressclass.kubernetes.io/is-default-class": "true"}})]


def rules_of(values):
    return {kind.removesuffix("WebhookConfiguration"): obj["webhooks"][0]["rules"]
            for (kind, _), obj in render(PLAIN | values).items() if kind.endswith("WebhookConfiguration")}


def matches(rule, operation, group, path):
    resource, _, subresource = path.partition("/")
    names = {path, "*/*", f"{resource}/*", f"*/{subresource}" if subresource else "*"}
    in_scope = path != "namespaces" or rule.get("scope") != "Namespaced"
    return in_scope and all({"*", wanted} & set(rule[key]) for key, wanted in [("operations", operation), ("apiGroups", group)]) and bool(
        names & set(rule["resources"]))


@pytest.fixture(scope="module")
def requests_of_a_cluster(cluster):
    """Every write that the chart's webhooks may get, as operation, group and resource."""
    found = {("CREATE", "", "namespaces"), ("UPDATE", "", "namespaces"), ("CREATE", "scheduling.k8s.io", "podgroups")}
    groups = [group["preferredVersion"]["groupVersion"] for group in cluster.must("GET", "/apis")["groups"]]
    for root, group in [("/api/v1", ""), *((f"/apis/{version}", version.partition("/")[0]) for version in groups)]:
        for resource in cluster.must("GET", root)["resources"]:
            if resource["namespaced"] and group not in ("coordination.k8s.io", "authorization.k8s.io"):
                connects = resource["name"].partition("/")[2] in ("attach", "exec", "portforward", "proxy")
                operations = ["CONNECT"] if connects else {"create", "update", "delete"} & set(resource["verbs"])
                found |= {(operation.upper(), group, resource["name"]) for operation in operations}
    return found


def test_the_table_has_every_plugin():
    listed = [run(binary(), "plugins", "--kubernetes-version", version).stdout.splitlines()[1:] for version in ("1.36", "latest")]
    assert set(TABLE) == {row.split()[1] for row in itertools.chain(*listed)}


# NodeRestriction's Handles is true for every resource, and it picks its own as it judges.
@pytest.mark.parametrize("plugin", sorted(set(TABLE) - {"NodeRestriction"}))
def test_a_plugins_rules_are_what_it_handles(plugin, requests_of_a_cluster, serve, tmp_path):
    (tmp_path / "backend.json").write_text(json.dumps({
        "current-context": "c", "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
        "clusters": [{"name": "c", "cluster": {"server": "https://127.0.0.1:1"}}], "users": [{"name": "u", "user": {}}]}))
    (tmp_path / "admission.json").write_text(json.dumps({
        "apiVersion": "apiserver.config.k8s.io/v1", "kind": "AdmissionConfiguration", "plugins": [
            {"name": "ImagePolicyWebhook", "configuration": {"imagePolicy": {"kubeConfigFile": f"{tmp_path}/backend.json"}}},
            {"name": "EventRateLimit", "configuration": {"apiVersion": "eventratelimit.admission.k8s.io/v1alpha1", "kind": "Configuration",
                                                         "limits": [{"type": "Server", "qps": 1, "burst": 1}]}}]}))
    admitd = serve(f"--only-admission-plugins={plugin}", "--kubernetes-version=1.36", f"--state={write_list(tmp_path / 's.json', BUSY_STATE)}",
                   "--feature-gates=GenericWorkload=true,WorkloadWithJob=true,GangScheduling=true,WorkloadAwarePreemption=true",
                   f"--admission-control-config-file={tmp_path}/admission.json")
    rules = rules_of({"plugins": [plugin]})
    sent, handled = set(), set()
    for operation, group, path in requests_of_a_cluster:
        resource, _, subresource = path.partition("/")
        answer = admitd.call("Handles", {"operation": f"OPERATION_{operation}", "subresource": subresource,
                                         "resource": {"group": group, "version": "v1", "resource": resource}})
        for phase, field in [("Mutating", "mutates"), ("Validating", "validates")]:
            if answer.get(field):
                handled.add((phase, operation, group, path))
            if any(matches(rule, operation, group, path) for rule in rules.get(phase, [])):
                sent.add((phase, operation, group, path))
    assert handled - sent == set()
    # A wildcard stands for custom resources too, and cannot leave out single exceptions.
    assert sent - handled == set() or "* *" in json.dumps(TABLE[plugin])


def policy(phase, *rules):
    return manifest("admissionregistration.k8s.io/v1", f"{phase}AdmissionPolicy", "p", spec={"matchConstraints": {"resourceRules": rules}})


def test_a_policys_rules_are_cut_down_to_namespaced_resources_and_namespaces():
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "DELETE"]}
    state = [policy("Mutating", rule | {"resources": ["pods", "namespaces"], "resourceNames": ["a"]},
                    rule | {"resources": ["nodes"], "scope": "Cluster"})]
    assert rules_of({"state": state}) == {"Mutating": [rule | {"resources": ["pods"], "scope": "Namespaced"},
                                                       rule | {"resources": ["namespaces"], "operations": ["CREATE"]}]}


@pytest.mark.parametrize("values", [
    {"plugins": ["OfMyOwn"]},
    {"extraArgs": ["--state", "/more"]},
    {"pluginConfiguration": [{"name": "ValidatingAdmissionPolicy", "configuration": {"staticManifestsDir": "/more"}}]},
    {"state": [{"apiVersion": "v1", "kind": "List", "items": []}]},
    {"state": [manifest("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding", "b", spec={"policyName": "elsewhere"})]},
], ids=["own plugin", "more state", "static manifests", "list", "the cluster's policy"])
def test_what_the_chart_cannot_see_into_gets_every_request(values):
    assert rules_of(values)["Validating"] == EVERYTHING


@pytest.mark.parametrize("flags", [["--enable-admission-plugins=RuntimeClass,Priority"], ["--only-admission-plugins", "RuntimeClass,Priority"]])
def test_plugins_in_extra_args_count(flags):
    assert rules_of({"extraArgs": flags}) == rules_of({"plugins": ["RuntimeClass", "Priority"]}) != {}


def test_given_rules_are_taken_as_they_are_if_there_is_something_to_run():
    given = {"webhook": {"rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["nodes"]}]}}
    assert rules_of(given) == {}
    assert rules_of(given | {"plugins": ["TaintNodesByCondition"]})["Mutating"] == given["webhook"]["rules"]


def test_aks_leaves_every_webhook_alone_and_the_monitor_finds_the_service():
    objects = render({"plugins": ["AlwaysPullImages"], "metrics": {"serviceMonitor": {"enabled": True}}})
    annotations = [obj["metadata"]["annotations"] for (kind, _), obj in objects.items() if kind.endswith("WebhookConfiguration")]
    assert [each["admissions.enforcer/disabled"] for each in annotations] == ["true"] * 3
    monitor, service = objects["ServiceMonitor", "admitd"]["spec"], objects["Service", "admitd"]
    assert monitor["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
    assert monitor["endpoints"][0]["port"] in [port["name"] for port in service["spec"]["ports"]]


@pytest.mark.parametrize(("setting", "cause"), [
    ("webhook.failurePolicy=Allow", "failurePolicy"), ("webhook.port=70000", "port"), ("plugins=PodSecurity", "plugins"),
    ("hooks.enable=false", "enable"), ("state[0].kind=Namespace", "apiVersion"), ("env.A.secretKeyRef.name=a", "valueFrom"),
    ("hostNetwork=true,webhook.port=10250", "the kubelet's"), ("webhook.enabled=false", "grpc.enabled"),
    ("store.url=etcd://etcd:2379/admitd", "webhook.rules"), ("store.url=/data/admitd.db", "url"), ("admin.enabled=true", "grpc.enabled"),
])
def test_a_wrong_value_is_named(setting, cause):
    done = run("helm", "template", CHART, "--set", setting, check=False)
    assert done.returncode and cause in done.stderr
