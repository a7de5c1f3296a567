"""The chart and the sidecar, on a real API server under the restricted Pod Security level."""

import base64
import json
import re

import grpc
import pytest
import requests
import yaml

from cluster import free_port
from harness import ROOT, binary, eventually, listening, manifest, pod, run

CHART = ROOT / "deploy/helm/admitd"
RESTRICTED = {"pod-security.kubernetes.io/enforce": "restricted"}
EVERY_OPTIONAL_READER = ["NamespaceAutoProvision", "NamespaceExists", "NodeRestriction", "PodNodeSelector",
                         "PodTolerationRestriction", "OwnerReferencesPermissionEnforcement"]


def assert_pods_are_accepted(cluster, deployment):
    spec = deployment["spec"]["template"]["spec"]
    cluster.create(manifest("v1", "Pod", "replica", deployment["metadata"]["namespace"], spec=spec))


@pytest.fixture
def release(cluster, tmp_path):
    """Installs the chart. No Pod runs here, so its webhooks can only fail."""
    class Release:
        namespace = cluster.namespace(**RESTRICTED)

        def helm(self, *arguments):
            return run("helm", f"--kubeconfig={cluster.kubeconfig()}", "-n", self.namespace, *arguments).stdout

        def install(self, **values):
            (tmp_path / "values.json").write_text(json.dumps(values))
            self.helm("upgrade", "--install", "admitd", CHART, "-f", tmp_path / "values.json")
            return {(obj["kind"], obj["metadata"]["name"]): obj for obj in yaml.safe_load_all(self.helm("get", "manifest", "admitd")) if obj}

    release = Release()
    yield release
    release.helm("uninstall", "admitd", "--no-hooks")
    eventually(lambda: cluster.call("POST", "/api/v1/namespaces", manifest("v1", "Namespace", "a"), params={"dryRun": "All"}).ok)


def mount(objects, home):
    """Writes the files of the Pod's volumes, and of the client's Secret."""
    for folder, key in {"config": ("ConfigMap", "admitd"), "tls": ("Secret", "admitd"), "client": ("Secret", "admitd-client")}.items():
        (home / folder).mkdir()
        for name, text in objects[key]["data"].items():
            (home / folder / name).write_bytes(base64.b64decode(text) if key[0] == "Secret" else text.encode())


@pytest.mark.parametrize("values", [
    {"plugins": ["AlwaysPullImages", "PodSecurity"]},
    {"plugins": EVERY_OPTIONAL_READER, "grpc": {"enabled": True, "chargeQuota": True}},
], ids=["webhook", "both"])
def test_admitd_runs_with_the_charts_flags_files_and_permissions(cluster, release, tmp_path, values):
    objects = release.install(**values)
    assert_pods_are_accepted(cluster, objects["Deployment", "admitd"])
    assert {kind for kind, _ in objects} >= {"PodDisruptionBudget", "HorizontalPodAutoscaler"}
    mount(objects, tmp_path)
    ports = {port: free_port() for port in (8443, 9090, 50051)}
    kubeconfig = cluster.kubeconfig(cluster.token(release.namespace, "admitd"))
    flags = objects["Deployment", "admitd"]["spec"]["template"]["spec"]["containers"][0]["args"]
    flags = [re.sub(r"=:(\d+)", lambda found: f"=127.0.0.1:{ports[int(found[1])]}", flag)
             .replace("/etc/admitd", str(tmp_path)).replace("--in-cluster", f"--kubeconfig={kubeconfig}") for flag in flags]
    flags += [] if "grpc" in values else [f"--listen=127.0.0.1:{ports[50051]}"]
    host = f"admitd.{release.namespace}.svc"
    with listening(ports[50051], binary(), *flags), requests.Session() as http:
        http.trust_env = False
        eventually(lambda: http.get(f"http://127.0.0.1:{ports[9090]}/readyz").ok)
        assert 'reason="forbidden"' not in http.get(f"http://127.0.0.1:{ports[9090]}/metrics").text
        webhook = objects["MutatingWebhookConfiguration", f"admitd.{release.namespace}"]["webhooks"][0]
        (tmp_path / "bundle.crt").write_bytes(base64.b64decode(webhook["clientConfig"]["caBundle"]))
        run("openssl", "s_client", "-connect", f"127.0.0.1:{ports[8443]}", "-CAfile", tmp_path / "bundle.crt",
            "-verify_hostname", host, "-verify_return_error", input="")
        if "grpc" in values:
            credentials = grpc.ssl_channel_credentials(*((tmp_path / "client" / name).read_bytes() for name in ("ca.crt", "tls.key", "tls.crt")))
            options = [("grpc.ssl_target_name_override", host), ("grpc.enable_http_proxy", 0)]
            with grpc.secure_channel(f"127.0.0.1:{ports[50051]}", credentials, options) as channel:
                serving = b"\x08\x01"
                eventually(lambda: channel.unary_unary("/grpc.health.v1.Health/Check")(b"", timeout=30) == serving)


def test_a_dead_webhook_cannot_lock_the_cluster_out(cluster, release):
    other = cluster.namespace()
    first = release.install()

    def is_accepted(obj):
        return cluster.call("POST", cluster.path(obj, named=False), obj, params={"dryRun": "All"}).ok

    eventually(lambda: not is_accepted(pod(other)))
    assert is_accepted(manifest("coordination.k8s.io/v1", "Lease", "leader", other))
    assert is_accepted(manifest("v1", "Node", "joining"))
    assert all(is_accepted(manifest("v1", "ConfigMap", "c", name)) for name in ("kube-system", release.namespace))
    assert release.install(replicas=3)["Secret", "admitd"] == first["Secret", "admitd"]


def test_the_sidecar_is_accepted_and_syncs_with_its_permissions(cluster, create, serve):
    cluster.create(manifest("v1", "Namespace", "admitd", metadata={"labels": RESTRICTED}))
    objects = {obj["kind"]: create(obj) for obj in yaml.safe_load_all(run("kubectl", "kustomize", ROOT / "deploy/envoy").stdout)}
    assert_pods_are_accepted(cluster, objects["Deployment"])
    admitd = serve("--ext-proc=kubernetes", "--kubeconfig", cluster.kubeconfig(cluster.token("admitd", "api-proxy")))
    assert admitd.is_ready()
