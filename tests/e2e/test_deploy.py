"""The chart and the sidecar, on a real API server under the restricted Pod Security level."""

import base64
import json
import os
import re
from contextlib import ExitStack, closing
from pathlib import Path

import grpc
import pytest
import yaml

from chart import RESTRICTED, PodNetwork, Release
from harness import ROOT, Cluster, eventually, manifest, pod, run, unique

RELEASED = "e03b452"
PULL_ALWAYS = {"plugins": ["AlwaysPullImages"]}
EVERY_OPTIONAL_READER = ["NamespaceAutoProvision", "NamespaceExists", "NodeRestriction", "PodNodeSelector",
                         "PodTolerationRestriction", "OwnerReferencesPermissionEnforcement"]


def policy(expression="!has(object.data)"):
    """On ConfigMaps, so that a dead webhook would stop `kubectl create configmap`."""
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]}
    return [manifest("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "empty", spec={
                "matchConstraints": {"resourceRules": [rule]}, "validations": [{"expression": expression}]}),
            manifest("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding", "empty", spec={
                "policyName": "empty", "validationActions": ["Deny"]})]


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    with PodNetwork(tmp_path_factory.mktemp("net")) as running:
        yield running
        running.shutdown()


@pytest.fixture(scope="module")
def cluster(network, tmp_path_factory):
    with closing(Cluster(tmp_path_factory.mktemp("cluster"), [network.flag])) as running:
        yield running


@pytest.fixture
def shop(cluster):
    """A namespace that the webhooks are for."""
    return cluster.namespace()


@pytest.fixture
def release(cluster, network, shop, tmp_path):
    """Whatever a test does, an uninstall needs no Pod, and leaves nothing that could stop a write."""
    release = Release(cluster, network, tmp_path)
    yield release
    release.helm("uninstall", "admitd", runs_jobs=False)
    for resource in ("mutatingwebhookconfigurations", "validatingwebhookconfigurations"):
        assert not cluster.must("GET", f"/apis/admissionregistration.k8s.io/v1/{resource}")["items"]
    assert release.namespace not in cluster.call("GET", "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings").text
    eventually(lambda: dry_run(cluster, pod(shop)).ok and create_config_map(cluster, shop).returncode == 0)


@pytest.fixture
def pods(release):
    """Starts a replica before the last hook, if none runs. Closing it ends the replica."""
    with ExitStack() as running:
        def start(job):
            if job == "admitd-activate" and not release.items("/apis/discovery.k8s.io/v1", "endpointslices"):
                running.enter_context(release.replica())

        release.before_hook = start
        yield running


@pytest.fixture(scope="module")
def released_chart(tmp_path_factory):
    home = tmp_path_factory.mktemp("released")
    run("git", "archive", f"--output={home}/chart.tar", RELEASED, "deploy/helm/admitd", cwd=ROOT)
    run("tar", "-xf", "chart.tar", cwd=home)
    return home / "deploy/helm/admitd"


def dry_run(cluster, obj):
    return cluster.call("POST", cluster.path(obj, named=False), obj, params={"dryRun": "All"})


def create_config_map(cluster, namespace):
    return run("kubectl", f"--kubeconfig={cluster.kubeconfig()}", f"--cache-dir={cluster.home}/kubectl", "-n", namespace,
               "create", "configmap", unique("c"), "--from-literal=a=b", check=False)


def pulls_always(cluster, namespace):
    return '"imagePullPolicy":"Always"' in dry_run(cluster, pod(namespace)).text


def resources_of(webhook):
    return [resource for rule in webhook.get("rules", []) for resource in rule["resources"]]


def test_an_install_whose_pods_never_start_fails_and_leaves_the_cluster_writable(cluster, release, shop):
    assert release.install(PULL_ALWAYS | {"state": policy()}, "--timeout=2s", runs_jobs=False, check=False).returncode
    assert release.webhook("Validating") is None
    assert create_config_map(cluster, shop).returncode == 0


def test_webhooks_get_no_rules_until_the_api_server_has_reached_admitd(cluster, network, release, shop):
    values = PULL_ALWAYS | {"state": policy(), "webhook": {"port": 10250}}

    def assert_fails(cause, **more):
        assert release.install(values | {"hooks": {"timeoutSeconds": 4}} | more, check=False).returncode
        assert cause in release.logs["admitd-activate"]
        assert not resources_of(release.webhook("Mutating")) and not resources_of(release.webhook("Validating"))
        assert create_config_map(cluster, shop).returncode == 0 and dry_run(cluster, pod(shop)).ok

    assert_fails("no endpoints available")
    with release.replica() as ports:
        network.ports = {}
        assert_fails("Firewall")
        network.ports = ports
        # A Secret of one's own, whose authority was forgotten.
        secret = release.get("v1", "Secret")["data"]
        cluster.create(manifest("v1", "Secret", "own", release.namespace, data=secret))
        assert_fails("unknown authority", tls={"existingSecret": "own"})
        values["tls"] = {"existingSecret": "own", "caBundle": base64.b64decode(secret["ca.crt"]).decode()}
        release.install(values)
        eventually(lambda: pulls_always(cluster, shop))
        eventually(lambda: "failed expression: !has(object.data)" in create_config_map(cluster, shop).stderr)


def test_the_defaults_register_no_webhook(cluster, release, shop):
    assert "No webhook is registered" in release.install({}).stdout
    assert release.webhook("Mutating") is None and release.webhook("Validating") is None
    assert create_config_map(cluster, shop).returncode == 0


def test_state_that_does_not_load_changes_nothing(release):
    assert release.install({"state": policy("1 +")}, check=False).returncode
    assert "state.yaml" in release.logs["admitd-check"] and release.get("apps/v1", "Deployment") is None
    release.install({}, "--reset-values")
    before = release.get("apps/v1", "Deployment"), release.get("v1", "ConfigMap")
    for values, cause in [({"state": policy("1 +")}, "state.yaml"), ({"plugins": ["Priorty"]}, "did you mean"),
                          ({"plugins": ["EventRateLimit"]}, "EventRateLimit"), ({"extraArgs": ["--nope"]}, "--nope")]:
        assert release.install(values, check=False).returncode
        assert cause in release.logs["admitd-check"]
        assert (release.get("apps/v1", "Deployment"), release.get("v1", "ConfigMap")) == before


def test_a_dead_webhook_stops_only_what_it_is_for(cluster, release, pods, shop):
    release.install(PULL_ALWAYS)
    pods.close()
    eventually(lambda: "failed calling webhook" in dry_run(cluster, pod(shop)).text)
    assert create_config_map(cluster, shop).returncode == 0


def test_a_dead_webhook_for_everything_cannot_lock_the_cluster_out(cluster, release, shop):
    release.install({"plugins": ["AlwaysDeny"], "hooks": {"enabled": False}}, runs_jobs=False)
    eventually(lambda: not dry_run(cluster, manifest("v1", "ConfigMap", "c", shop)).ok)
    assert dry_run(cluster, manifest("coordination.k8s.io/v1", "Lease", "leader", shop)).ok
    assert dry_run(cluster, manifest("v1", "Node", "joining")).ok
    assert all(dry_run(cluster, manifest("v1", "ConfigMap", "c", name)).ok for name in ("kube-system", release.namespace))


@pytest.mark.parametrize("server_side", ["true", "false"], ids=["as-helm-4", "as-helm-3"])
@pytest.mark.parametrize("from_released", [True, False], ids=["from-released", "from-this"])
def test_upgrades_and_a_rollback_never_leave_a_gap(cluster, release, pods, released_chart, shop, from_released, server_side):
    applied = f"--server-side={server_side}"
    release.install(PULL_ALWAYS, applied, **({"chart": released_chart} if from_released else {}))
    if from_released:
        pods.enter_context(release.replica())
    eventually(lambda: pulls_always(cluster, shop))
    secret, first = release.get("v1", "Secret")["data"], release.webhook("Validating")["rules"]

    # Helm has applied its part by the time that the last hook runs.
    seen = []
    release.before_hook = lambda job: seen.append(resources_of(release.webhook("Validating")))
    release.install(PULL_ALWAYS, applied)
    assert resources_of(release.webhook("Validating")) == ["pods"]
    release.install(PULL_ALWAYS | {"state": policy()}, applied)
    assert resources_of(release.webhook("Validating")) == ["pods", "configmaps"]
    release.helm("rollback", "admitd", 1, applied)
    assert len(seen) >= 4 and all(seen)
    assert release.webhook("Validating")["rules"] == first and release.get("v1", "Secret")["data"] == secret
    assert pulls_always(cluster, shop)


def test_every_value_of_the_released_chart_can_be_reused(cluster, release, pods, released_chart, shop):
    values = PULL_ALWAYS | {
        "image": {"repository": "registry.example.com/admitd", "tag": 7, "pullSecrets": [{"name": "registry"}]}, "state": policy(),
        "pluginConfiguration": [{"name": "PodNodeSelector", "configuration": {"podNodeSelectorPluginConfig": {}}}],
        "extraArgs": ["--log-level=warn"], "env": {"TOKIO_WORKER_THREADS": 2},
        "extraRules": [{"apiGroups": [""], "resources": ["configmaps"], "verbs": ["list", "watch"]}],
        "webhook": {"timeoutSeconds": 20, "exemptNamespaces": ["network"], "annotations": {"a": "b"}},
        "grpc": {"enabled": True, "chargeQuota": True}, "replicas": "3", "autoscaling": {"enabled": False}, "neverRead": 1,
        "priorityClassName": "system-cluster-critical", "nodeSelector": {"pool": "system"}, "tolerations": [{"operator": "Exists"}]}

    def deployed():
        spec = release.get("apps/v1", "Deployment")["spec"]
        return spec["replicas"], spec["template"]["spec"], release.webhook("Mutating"), release.webhook("Validating")

    release.install(values, chart=released_chart)
    before = deployed()
    release.install({}, "--reuse-values")
    assert deployed() == before
    eventually(lambda: pulls_always(cluster, shop))


def test_grpc_runs_with_the_charts_flags_files_and_permissions(release, tmp_path):
    release.install({"plugins": EVERY_OPTIONAL_READER, "grpc": {"enabled": True, "chargeQuota": True, "port": 7000},
                     "webhook": {"enabled": False}, "shadowState": policy(), "kubernetesVersion": "1.35", "validate": "warn",
                     "featureGates": {"ClusterTrustBundle": True}, "maxConnectionAge": "1m", "decisionLog": True,
                     "showSecretMessages": True, "metrics": {"port": 7001}})
    headless = release.get("v1", "Service", "admitd-headless")["spec"]
    assert (headless["clusterIP"], headless["ports"][0]["port"]) == ("None", 7000)
    release.write_files("Secret", "admitd-client", tmp_path / "client")
    credentials = grpc.ssl_channel_credentials(*((tmp_path / "client" / name).read_bytes() for name in ("ca.crt", "tls.key", "tls.crt")))
    options = [("grpc.ssl_target_name_override", f"admitd.{release.namespace}.svc"), ("grpc.enable_http_proxy", 0)]
    with release.replica() as ports, grpc.secure_channel(f"127.0.0.1:{ports[7000]}", credentials, options) as channel:
        serving = b"\x08\x01"
        eventually(lambda: channel.unary_unary("/grpc.health.v1.Health/Check")(b"", timeout=30) == serving)


def test_a_replica_keeps_pushed_state_in_etcd(cluster, release, tmp_path):
    store = {"url": f"{cluster.etcd.url.replace('http', 'etcd')}/{release.namespace}"}
    values = {"webhook": {"enabled": False}, "grpc": {"enabled": True, "chargeQuota": True}, "store": store, "admin": {"enabled": True}}
    release.install(values)
    release.write_files("Secret", "admitd-client", tmp_path / "client")
    with release.replica() as ports:
        run("grpcurl", "-cacert=ca.crt", "-cert=tls.crt", "-key=tls.key", f"-authority=admitd.{release.namespace}.svc",
            "-d", json.dumps({"objects": [json.dumps(manifest("v1", "Namespace", "acme"))]}), f"127.0.0.1:{ports[50052]}",
            "admitd.v1.StateService/Apply", cwd=tmp_path / "client", env=os.environ | {"no_proxy": "*"})
    assert "acme" in run("etcdctl", f"--endpoints={cluster.etcd.url}", "get", f"/{release.namespace}/", "--prefix", "--keys-only").stdout

    cluster.create(manifest("v1", "Secret", "etcd", release.namespace, stringData={"password": "p"}))
    store |= {"caSecret": "admitd", "clientSecret": "admitd-client", "user": "u", "passwordSecret": "etcd"}
    release.install(values | {"admin": {"enabled": True, "clientCaSecret": "admitd-client"}})
    command = release.command(release.get("apps/v1", "Deployment"), {})
    files = [Path(flag.partition("=")[2]) for flag in command if re.match(r"--(etcd|admin)-\S*file=", flag)]
    assert len(files) == 5 and all(file.exists() for file in files)


def test_the_api_server_takes_the_pods_settings(release):
    token = {"valueFrom": {"secretKeyRef": {"name": "otel", "key": "headers"}}}
    term = {"matchExpressions": [{"key": "pool", "operator": "Exists"}]}
    affinity = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}}
    release.install({"hostNetwork": True, "webhook": {"port": 9443}, "env": {"HEADERS": token}, "affinity": affinity,
                     "podAnnotations": {"prometheus.io/scrape": "false"}, "podLabels": {"team": "platform"},
                     "extraVolumes": [{"name": "more", "emptyDir": {}}], "extraVolumeMounts": [{"name": "more", "mountPath": "/more"}],
                     "hooks": {"enabled": False}})
    template = release.get("apps/v1", "Deployment")["spec"]["template"]
    spec, container = template["spec"], template["spec"]["containers"][0]
    assert (spec["hostNetwork"], spec["dnsPolicy"], spec["affinity"]) == (True, "ClusterFirstWithHostNet", affinity)
    assert container["env"] == [{"name": "HEADERS"} | token] and {"name": "more", "mountPath": "/more"} in container["volumeMounts"]
    assert [port["containerPort"] for port in container["ports"]] == [9443, 9090]
    assert template["metadata"]["annotations"]["prometheus.io/scrape"] == "false" and template["metadata"]["labels"]["team"] == "platform"


def test_the_sidecar_is_accepted_and_syncs_with_its_permissions(cluster, create, serve):
    cluster.create(manifest("v1", "Namespace", "admitd", metadata={"labels": RESTRICTED}))
    objects = {obj["kind"]: create(obj) for obj in yaml.safe_load_all(run("kubectl", "kustomize", ROOT / "deploy/envoy").stdout)}
    cluster.create(manifest("v1", "Pod", "replica", "admitd", spec=objects["Deployment"]["spec"]["template"]["spec"]))
    admitd = serve("--ext-proc=kubernetes", "--kubeconfig", cluster.kubeconfig(cluster.token("admitd", "api-proxy")))
    assert admitd.is_ready()
