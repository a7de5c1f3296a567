"""Policies and their params from a cluster, and `admitd check` against one."""

import json

from harness import binary, eventually, manifest, pod, run, write_list

GROUP = "admissionregistration.k8s.io/v1"


def policy(namespace, resource, expression, param_kind=None, **binding):
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": [resource]}
    constraints = {"resourceRules": [rule], "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}}}
    spec = {"matchConstraints": constraints, "validations": [{"expression": expression}], "paramKind": param_kind}
    return [manifest(GROUP, "ValidatingAdmissionPolicy", namespace, spec=spec),
            manifest(GROUP, "ValidatingAdmissionPolicyBinding", namespace,
                     spec={"policyName": namespace, "validationActions": ["Deny"], **binding})]


def test_a_new_policy_and_its_params_are_followed(cluster, create, serve):
    namespace = cluster.namespace()
    admitd = serve("--kubeconfig", cluster.kubeconfig())
    for obj in policy(namespace, "pods", "object.metadata.name == params.data.name", {"apiVersion": "v1", "kind": "ConfigMap"},
                      paramRef={"name": "names", "parameterNotFoundAction": "Deny"}):
        create(obj)
    eventually(lambda: "no params found" in admitd.review(pod(namespace))["message"])
    names = cluster.create(manifest("v1", "ConfigMap", "names", namespace, data={"name": "web"}))
    eventually(lambda: admitd.review(pod(namespace))["allowed"])
    cluster.patch(names, {"data": {"name": "other"}})
    eventually(lambda: "failed expression" in admitd.review(pod(namespace))["message"])


def check(cluster, *arguments):
    done = run(binary(), "check", "--kubeconfig", cluster.kubeconfig(), "-o", "json", *arguments, check=False)
    assert done.stdout, done.stderr
    return done.returncode, {obj["name"]: (obj["operation"], obj["verdict"]) for obj in json.loads(done.stdout)["objects"]}


def test_check_reads_a_cluster_and_never_writes(cluster, tmp_path):
    namespace = cluster.namespace(**{"pod-security.kubernetes.io/enforce": "baseline"})
    cluster.create(manifest("v1", "ConfigMap", "old", namespace))
    bundle = [manifest("v1", "ConfigMap", "old", data={"a": "b"}), pod("", "plain"), pod("", "agent", hostPID=True),
              manifest("v1", "ConfigMap", "lost", "absent")]
    before = cluster.etcd.keys()
    assert check(cluster, "-n", namespace, write_list(tmp_path / "bundle.json", bundle[:3])) == (
        1, {"old": ("UPDATE", "admitted"), "plain": ("CREATE", "admitted"), "agent": ("CREATE", "denied")})
    assert check(cluster, "--enable-admission-plugins=NamespaceAutoProvision", write_list(tmp_path / "lost.json", bundle[3:]))[1]
    assert not [key for key in cluster.etcd.keys() - before if namespace in key or "absent" in key]


def test_check_tells_what_a_new_policy_would_break(cluster, tmp_path):
    namespace = cluster.namespace()
    for name in ("web", "legacy"):
        cluster.create(pod(namespace, name))
    proposal = write_list(tmp_path / "proposal.json", policy(namespace, "pods", "object.metadata.name != 'legacy'"))
    code, verdicts = check(cluster, "--existing", "-n", namespace, "--state", proposal)
    assert (code, verdicts["web"][1], verdicts["legacy"][1]) == (1, "admitted", "denied")
