"""Real kubectl, through the shipped Envoy configuration, to a real kube-apiserver."""

import json
import os
import shlex
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from cluster import free_port, stop
from harness import ROOT, build_go, listening, manifest, pod, run, unique

# A command, and the object that it writes. NS is the namespace, and also the name of a Node.
WRITES = [
    ("create -f first.json", "configmap/first"),
    ("apply -f second.json", "configmap/second"),
    ("run web --image=web:1 --port=80 --overrides='{\"spec\":{\"nodeName\":\"NS\"}}'", "pod/web"),
    ("expose pod web", "service/web"),
    ("create deployment web --image=web:1", "deployment/web"),
    ("create job once --image=web:1 -- date", "job/once"),
    ("create configmap literal --from-literal=a=1", "configmap/literal"),
    ("create secret generic literal --from-literal=a=1", "secret/literal"),
    ("create namespace NS-more", "namespace/NS-more"),
    ("create serviceaccount robot", "serviceaccount/robot"),
    ("create role reader --verb=get --resource=pods", "role/reader"),
    ("create service nodeport open --tcp=80:8080", "service/open"),
    ("create token robot", None),
    ("debug web --copy-to=copy --image=tools:1 --profile=general", "pod/copy"),
    ("debug node/NS --image=tools:1 --profile=general", None),
    ("apply -f second-changed.json", "configmap/second"),
    ("apply -f widget.json", "widget/w"),
    ("apply -f widget-changed.json", "widget/w"),
    ("apply --server-side -f third.json", "configmap/third"),
    ("apply --server-side -f third-changed.json", "configmap/third"),
    ("patch deployment web -p '{\"spec\":{\"minReadySeconds\":1}}'", "deployment/web"),
    ("patch deployment web --type=merge -p '{\"spec\":{\"minReadySeconds\":2}}'", "deployment/web"),
    ("patch deployment web --type=json -p '[{\"op\":\"add\",\"path\":\"/spec/minReadySeconds\",\"value\":3}]'", "deployment/web"),
    ("patch service web -p '{\"spec\":{\"type\":\"NodePort\"}}'", "service/web"),
    ("label configmap first tier=a", "configmap/first"),
    ("set image deployment/web web=web:2", "deployment/web"),
    ("rollout restart deployment/web", "deployment/web"),
    ("replace -f first-changed.json", "configmap/first"),
    ("scale deployment web --replicas=2", None),
    ("scale deployment web --current-replicas=2 --replicas=3", None),
    ("debug web --image=tools:1 --profile=general", None),
    ("cordon NS", "node/NS"),
    ("drain NS --force --grace-period=0", None),
    ("delete configmap first", None),
    ("delete deployment -l app=web", None),
    ("delete --raw /api/v1/namespaces/NS/secrets", None),
]
KINDS = "configmaps,secrets,pods,services,serviceaccounts,deployments,jobs,roles,widgets"


@pytest.fixture
def kubectl(cluster, proxy, tmp_path):
    """Runs in a new namespace."""
    class Kubectl:
        namespace = cluster.namespace()
        prefix = ("kubectl", f"--kubeconfig={cluster.kubeconfig(server=proxy.url)}", f"--cache-dir={cluster.home}/cache",
                  f"--namespace={namespace}")

        def command(self, line, *groups, user="ann"):
            identity = [f"--as={user}", *(f"--as-group={group}" for group in ("system:masters", *groups))]
            return [*self.prefix, *identity, *shlex.split(line.replace("NS", self.namespace))]

        def __call__(self, line, *groups, user="ann", **options):
            return run(*self.command(line, *groups, user=user), cwd=tmp_path, **options)

        def get(self, what):
            return json.loads(self(f"get {what} -o json").stdout)

        def save(self, name, obj):
            (tmp_path / f"{name}.json").write_text(json.dumps(obj))

    return Kubectl()


@pytest.mark.parametrize("groups", [["signers"], []], ids=["mutated", "unchanged"])
def test_each_write_is_denied_when_it_should_be_and_else_stored_as_admitted(cluster, create, kubectl, groups):
    create(manifest("v1", "Node", kubectl.namespace))
    for suffix, size in (("", 1), ("-changed", 2)):
        kubectl.save(f"widget{suffix}", manifest("example.com/v1", "Widget", "w", spec={"size": size}))
        for name in ("first", "second", "third"):
            kubectl.save(name + suffix, manifest("v1", "ConfigMap", name, data={"size": str(size)}))

    for number, (line, written) in enumerate(WRITES):
        before = kubectl.get(KINDS)
        refused = kubectl(line, "blocked", check=False)
        assert "the user is blocked" in refused.stderr + refused.stdout, line
        assert kubectl.get(KINDS) == before, line
        kubectl(line, *groups, user=f"user-{number}")
        if written:
            writer = kubectl.get(written)["metadata"].get("annotations", {}).get("writer")
            assert writer == (f"user-{number}" if groups else None), line
        if line.startswith("debug web --image"):
            assert kubectl.get("pod/web")["spec"]["ephemeralContainers"][0]["image"] == "tools:1"
            spec = kubectl.get("deployment/web")["spec"]
            assert (spec["replicas"], spec["minReadySeconds"], spec["template"]["spec"]["containers"][0]["image"]) == (3, 3, "web:2")

    left = {f"{item['kind']}/{item['metadata']['name']}": item for item in kubectl.get(KINDS)["items"]}
    assert not left.keys() & {"ConfigMap/first", "Deployment/web", "Secret/literal", "Pod/web"}
    assert left["ConfigMap/second"]["data"] == left["ConfigMap/third"]["data"] == {"size": "2"}
    assert left["Widget/w"]["spec"] == {"size": 2}
    assert 30000 <= left["Service/web"]["spec"]["ports"][0]["nodePort"] <= 32767
    managers = cluster.get(left["ConfigMap/third"])["metadata"]["managedFields"]
    assert [(entry["manager"], entry["operation"]) for entry in managers] == [("kubectl", "Apply")]


def test_reviews_and_dry_runs(kubectl):
    assert "ann" in kubectl("auth whoami").stdout
    assert kubectl("auth can-i create pods").stdout == "yes\n"
    assert "writer: ann" in kubectl("create configmap dry --dry-run=server -o yaml", "signers").stdout
    kubectl("create configmap kept")
    kubectl("label configmap kept keep=yes")
    kubectl("delete configmap kept --dry-run=server")
    assert "the object is kept" in kubectl("delete configmap kept", check=False).stderr
    assert [item["metadata"]["name"] for item in kubectl.get("configmaps")["items"]] == ["kept"]


def test_denials_and_warnings_look_native(kubectl):
    assert kubectl("create configmap c", "blocked", check=False).stderr == (
        'error: failed to create configmap: configmaps "c" is forbidden: '
        "ValidatingAdmissionPolicy 'guard' with binding 'guard' denied request: the user is blocked\n")
    kubectl.save("bad", manifest("v1", "ConfigMap", "c", metadata={"labels": {"bad": ""}}))
    assert kubectl("create -f bad.json", check=False).stderr == (
        "The configmaps \"c\" is invalid: : ValidatingAdmissionPolicy 'guard' with binding 'guard' denied request: the object is bad\n")
    kubectl.save("odd", manifest("v1", "ConfigMap", "c", metadata={"labels": {"echo": ""}}, odd=1))
    assert kubectl("create --validate=warn -f odd.json").stderr.splitlines() == [
        'Warning: unknown field "odd"',
        ("Warning: Validation failed for ValidatingAdmissionPolicy 'echo' with binding 'echo': "
         '"CREATE" by ann in system:masters+system:authenticated: {}')]


def test_the_conflicts_that_pinning_adds_are_retried(kubectl):
    kubectl("create configmap shared")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: kubectl(f"label configmap shared l{number}=x"), range(24)))
    assert len(kubectl.get("configmap/shared")["metadata"]["labels"]) == 24


@pytest.fixture(scope="module")
def node(cluster):
    name, port = unique("node"), free_port()
    kubelet = build_go(ROOT / "tests/e2e/kubelet", cluster.home)
    with listening(port, kubelet, f"127.0.0.1:{port}", cluster.ca_file, cluster.ca_file.with_suffix(".key")):
        created = cluster.create(manifest("v1", "Node", name, status={
            "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}], "daemonEndpoints": {"kubeletEndpoint": {"Port": port}}}))
        yield name
        cluster.delete(created)


@pytest.fixture
def running(cluster, kubectl, node):
    cluster.patch(cluster.create(pod(kubectl.namespace, nodeName=node)), {"status": {"phase": "Running"}}, "status")


@pytest.mark.parametrize("websockets", ["true", "false"])
def test_streams_are_judged_and_then_flow(kubectl, running, websockets):
    env = os.environ | {"KUBECTL_REMOTE_COMMAND_WEBSOCKETS": websockets, "KUBECTL_PORT_FORWARD_WEBSOCKETS": websockets}
    assert kubectl("exec web -- echo a", env=env).stdout == "ran echo a\n"
    assert "the command is bad" in kubectl("exec web -- rm -rf", env=env, check=False).stderr
    assert kubectl("attach web", env=env).stdout == "attached\n"
    for line in ("attach web", "port-forward web :80"):
        assert "the user is blocked" in kubectl(line, "blocked", env=env, check=False).stderr
    with following(kubectl.command("port-forward --address=127.0.0.1 web :80"), env=env) as output:
        port = int(output.readline().split()[2].rpartition(":")[2])
        with socket.create_connection(("127.0.0.1", port), timeout=30) as tunnel:
            tunnel.sendall(b"!")
            assert tunnel.recv(1) == b"!"


@contextmanager
def following(command, **options):
    process = subprocess.Popen([command[0], "--request-timeout=60s", *command[1:]], stdout=subprocess.PIPE, text=True, **options)
    try:
        yield process.stdout
    finally:
        stop(process)


def test_watches_and_logs_stream(cluster, kubectl, running):
    with following(kubectl.command("logs -f web")) as output:
        assert output.readline() == "first line\n"
    # This name keeps the watch off the route for plain reads, so that admitd has to let it stream.
    cluster.create(manifest("v1", "ConfigMap", "proxy", kubectl.namespace))
    with following(kubectl.command("get --raw /api/v1/watch/namespaces/NS/configmaps/proxy")) as output:
        assert json.loads(output.readline())["type"] == "ADDED"
    with following(kubectl.command("get configmaps --watch -o name")) as output:
        assert output.readline() == "configmap/proxy\n"
        cluster.create(manifest("v1", "ConfigMap", "later", kubectl.namespace))
        assert output.readline() == "configmap/later\n"


def test_with_admitd_killed_writes_fail_and_reads_go_on(cluster, start_proxy):
    namespace = cluster.namespace()
    kept = cluster.create(manifest("v1", "ConfigMap", "kept", namespace))
    with closing(start_proxy()) as proxy:
        stop(proxy.admitd.process)
        kubectl = ["kubectl", f"--kubeconfig={cluster.kubeconfig(server=proxy.url)}", f"--cache-dir={cluster.home}/cache", "-n", namespace]
        for line in ("create configmap new", "label configmap kept a=b", "delete configmap kept"):
            assert run(*kubectl, *line.split(), check=False).returncode == 1
        for spelling in ("exec", "%65xec"):
            assert proxy.send("GET", f"/api/v1/namespaces/{namespace}/pods/web/{spelling}").code == 500
        assert run(*kubectl, "get", "configmaps", "-o", "name").stdout == "configmap/kept\n"
    assert cluster.get(kept) == kept
