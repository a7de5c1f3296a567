"""`admitd check` updates as `kubectl apply` does: both get generated pairs of manifests, and must end with the same objects."""

import copy
import json
import random

import pytest
import yaml

from harness import binary, eventually, manifest, run, write_list

PAIRS = 25
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


class Writer(random.Random):
    """Writes manifests from so few names that two of them share much."""

    def some(self, names):
        return self.sample(list(names), self.randint(0, len(names)))

    def fields(self, **members):
        return {key: value for key, value in members.items() if self.random() < 0.7}

    def words(self, nulls=True):
        return {key: self.choice(["x", "z", None] if nulls else ["x", "z"]) for key in self.some("abc")}

    def container(self, name):
        return {"name": name, "image": self.choice(["app:1", "app:2"])} | self.fields(
            env=[{"name": key, "value": self.choice("12")} for key in self.some("ABCD")],
            args=self.choice([None, self.some("abc")]),
            ports=[{"containerPort": port} | self.fields(name=f"p{port}") for port in self.some([80, 81, 82])],
            resources={"limits": self.fields(cpu=self.choice(["0.5", "1"]), memory="1Gi")})

    def deployment(self):
        volumes = [{"name": name} | self.choice([{"emptyDir": {}}, {"configMap": {"name": "c"}}]) for name in self.some("uvw")]
        spec = {"containers": [self.container(name) for name in self.some("abcd") or "a"]} | self.fields(
            volumes=volumes, nodeSelector=self.words(), imagePullSecrets=[{"name": name} for name in self.some("rst")],
            tolerations=[{"key": key, "operator": "Exists"} for key in self.some("ab")])
        strategy = self.choice([{"type": "Recreate"}, {"type": "RollingUpdate"}, {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 2}}])
        template = {"metadata": {"labels": {"app": "a"} | self.words()}, "spec": spec}
        return "apps/v1", "Deployment", {"spec": {"selector": {"matchLabels": {"app": "a"}}, "template": template, "strategy": strategy}
                                         | self.fields(replicas=self.choice([None, 0, 3]))}

    def service(self):
        ports = [{"port": port, "name": f"p{port}"} | self.fields(targetPort=self.choice([1, 2])) for port in self.some([80, 81, 82]) or [80]]
        return "v1", "Service", {"spec": {"ports": ports} | self.fields(selector=self.words())}

    def config_map(self):
        return "v1", "ConfigMap", self.fields(data=self.words())

    def budget(self):
        return "policy/v1", "PodDisruptionBudget", {"spec": {"minAvailable": 1, "selector": {"matchLabels": self.words(nulls=False)}}}

    def custom(self):
        return "apply.example.com/v1", "PeerReview", {"spec": self.fields(
            items=[{"name": name} for name in self.some("abc")], nested={"words": self.words(nulls=False)}, note=self.choice([None, "n"]))}

    def manifest(self, kind, name, namespace):
        api_version, kind, fields = getattr(self, kind)()
        metadata = self.fields(labels=self.words(), annotations=self.words(), finalizers=[f"example.com/{it}" for it in self.some("abc")])
        return manifest(api_version, kind, name, namespace, metadata=metadata, **fields)


def comparable(obj):
    obj = copy.deepcopy(obj)
    obj.pop("status", None)
    for field in ("generation", "resourceVersion", "managedFields"):
        obj["metadata"].pop(field, None)
    obj["metadata"].setdefault("annotations", {}).pop(LAST_APPLIED, None)
    return obj


@pytest.fixture(scope="module")
def definition(cluster):
    schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    created = cluster.create(manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", "peerreviews.apply.example.com", spec={
        "group": "apply.example.com", "scope": "Namespaced", "names": {"kind": "PeerReview", "plural": "peerreviews"},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}]}))
    eventually(lambda: "PeerReview" in cluster.call("GET", "/apis/apply.example.com/v1").text)
    return created


@pytest.mark.usefixtures("definition")
@pytest.mark.parametrize("kind", ["deployment", "service", "config_map", "budget", "custom"])
def test_check_ends_with_the_objects_that_kubectl_does(cluster, tmp_path, kind):
    writer, namespace, kubeconfig = Writer(kind), cluster.namespace(), cluster.kubeconfig()
    count = PAIRS * 2 if kind == "deployment" else PAIRS

    def round_of_manifests():
        return [writer.manifest(kind, f"m{number}", namespace) for number in range(count)]

    def agree_on(manifests):
        # kubectl validates a List by itself, and then refuses nulls.
        path = tmp_path / "manifests.json"
        path.write_text("\n".join(map(json.dumps, manifests)))
        foreseen = yaml.safe_load_all(run(binary(), "check", "--kubeconfig", kubeconfig, "--no-expand", "-o", "yaml", path).stdout)
        applied = run("kubectl", "--kubeconfig", kubeconfig, "--cache-dir", tmp_path, "apply", "-o", "json", "-f", path).stdout
        return zip(manifests, foreseen, json.loads(applied)["items"], strict=True)

    first = round_of_manifests()
    for written, foreseen, real in agree_on(first):
        assert foreseen["metadata"].get("labels") == real["metadata"].get("labels"), written
        assert foreseen.get("data") == real.get("data"), written
    # Someone else changes each object, which the second apply must leave alone where it says nothing.
    patch_type = "application/merge-patch+json" if kind == "custom" else "application/strategic-merge-patch+json"
    for obj, change in zip(first, round_of_manifests(), strict=True):
        if kind == "deployment":
            del change["spec"]["strategy"], change["spec"]["template"]["spec"]["containers"][1:]
            change["spec"]["template"]["spec"].pop("volumes", None)
            change = json.loads(json.dumps(change).replace(": null", ': "x"')) | {"spec": {"template": change["spec"]["template"]}}
        change["metadata"].pop("annotations", None)
        cluster.must("PATCH", cluster.path(obj), change, content_type=patch_type)
    for written, foreseen, real in agree_on(round_of_manifests()):
        assert comparable(foreseen) == comparable(real), written


def test_a_snapshot_knows_what_its_quota_counts(cluster, tmp_path):
    namespace = cluster.namespace()
    template = {"metadata": {"labels": {"app": "a"}}, "spec": {"containers": [{"name": "a", "image": "a:1"}]}}
    app = [manifest("apps/v1", "Deployment", "web", namespace, spec={"replicas": 2, "selector": {"matchLabels": {"app": "a"}}, "template": template}),
           manifest("v1", "Secret", "key", namespace, stringData={"key": "do-not-show"})]
    path = write_list(tmp_path / "app.json", app)
    run("kubectl", "--kubeconfig", cluster.kubeconfig(), "--cache-dir", tmp_path, "apply", "-f", path)
    cluster.patch(app[0], {"status": {"replicas": 2}}, "status")
    hard = {"pods": "2", "secrets": "1"}
    quota = cluster.create(manifest("v1", "ResourceQuota", "q", namespace, spec={"hard": hard}))
    cluster.patch(quota, {"status": {"hard": hard, "used": hard}}, "status")

    snapshot = run(binary(), "snapshot", "--kubeconfig", cluster.kubeconfig()).stdout
    assert "do-not-show" not in snapshot
    assert "ZG8tbm90LXNob3c" not in snapshot
    (tmp_path / "state.yaml").write_text(snapshot)
    report = run(binary(), "check", "--state", tmp_path / "state.yaml", path).stdout
    assert "web: admitted as unchanged" in report
    assert "2 admitted, 0 denied" in report
