"""Every verb, on objects and subresources that exist and that do not, is the same operation to admitd as to kube-apiserver."""

import itertools
from contextlib import closing

import pytest

from harness import eventually, manifest, pod, unique, write_list

POLICIES = "admissionregistration.k8s.io/v1"
TEMPLATE = {"metadata": {"labels": {"a": "b"}}, "spec": pod("")["spec"]}
# Objects named `x`, each with the subresources that take writes. A PUT can create the first five.
OBJECTS = [
    (manifest("v1", "Service", "x", spec={"type": "ExternalName", "externalName": "x.invalid"}), ["status"]),
    (manifest("v1", "Endpoints", "x"), []),
    (manifest("v1", "LimitRange", "x", spec={"limits": []}), []),
    (manifest("coordination.k8s.io/v1", "Lease", "x"), []),
    (manifest("rbac.authorization.k8s.io/v1", "Role", "x"), []),
    (manifest("v1", "ConfigMap", "x"), []),
    (manifest("v1", "ResourceQuota", "x"), ["status"]),
    (pod("", "x"), ["status", "ephemeralcontainers", "resize", "binding", "eviction"]),
    (manifest("apps/v1", "Deployment", "x", spec={"selector": {"matchLabels": {"a": "b"}}, "template": TEMPLATE}), ["status", "scale"]),
    (manifest("example.com/v1", "Widget", "x"), []),
]
OWN_BODIES = {"scale": manifest("autoscaling/v1", "Scale", "x", spec={"replicas": 1}), "eviction": manifest("policy/v1", "Eviction", "x"),
              "binding": manifest("v1", "Binding", "x", target={"name": "node"})}


def deny(operation, label):
    """A policy and binding that deny one operation in the namespaces with this label, and say what they saw."""
    rules = [{"apiGroups": ["*"], "apiVersions": ["*"], "operations": [operation], "resources": ["*/*"], "scope": "Namespaced"}]
    seen = "'saw %s of %s/%s, new uid: %s'.format([request.operation, request.resource.resource, request.?subResource.orValue(''), " \
           "request.operation == 'CREATE' && dyn(object).?metadata.uid.hasValue()])"
    return [manifest(POLICIES, "ValidatingAdmissionPolicy", label, spec={
                "matchConstraints": {"resourceRules": rules, "namespaceSelector": {"matchLabels": {label: ""}}},
                "validations": [{"expression": "!('testers' in request.userInfo.groups)", "messageExpression": seen}]}),
            manifest(POLICIES, "ValidatingAdmissionPolicyBinding", label, spec={"policyName": label, "validationActions": ["Deny"]})]


def writes(obj, subresource):
    """Each method, content type and body that the endpoint takes."""
    body = OWN_BODIES.get(subresource, obj)
    if subresource in ("binding", "eviction"):
        return [("POST", "application/json", body)]
    changes = [("PUT", "application/json", body), ("PATCH", "application/apply-patch+yaml", body),
               ("PATCH", "application/merge-patch+json", {}), ("PATCH", "application/json-patch+json", [])]
    if obj["kind"] != "Widget":
        changes.append(("PATCH", "application/strategic-merge-patch+json", {}))
    return changes + ([] if subresource else [("POST", "application/json", body), ("DELETE", "application/json", None)])


@pytest.mark.parametrize("operation", ["CREATE", "UPDATE", "DELETE"])
def test_a_policy_for_one_operation_stops_the_same_requests(cluster, create, start_proxy, tmp_path, operation):
    native, proxied = unique("native"), unique("proxied")
    for obj in deny(operation, native):
        create(obj)
    spaces = {native: cluster.namespace(**{native: ""}), proxied: cluster.namespace(**{proxied: ""})}
    create(manifest("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", native, subjects=[{"kind": "Group", "name": "testers"}],
                    roleRef={"kind": "ClusterRole", "name": "cluster-admin"}))

    def outcome(proxy, side, obj, subresource, exists, method, content_type, body):
        """The status code, what the policy saw, and whether the object is there afterwards."""
        placed = obj | {"metadata": {"name": "x", "namespace": spaces[side]}}
        path = cluster.path(placed)
        cluster.call("DELETE", path + "?gracePeriodSeconds=0")
        if exists:
            stored = cluster.create(placed)
            if method == "PUT" and subresource != "scale":
                body = stored
        target = f"{path}/{subresource}" if subresource else cluster.path(placed, named=method != "POST")
        if "apply" in content_type:
            target += "?fieldManager=m&force=true"
        if side == native:
            reply = cluster.call(method, target, body, content_type, headers={"Impersonate-User": "ann", "Impersonate-Group": "testers"})
            code = reply.status_code
        else:
            reply = proxy.send(method, target, body, content_type, impersonate_user="ann", impersonate_group="testers")
            code = reply.code
        return code, reply.json().get("message", "").partition("saw ")[2], cluster.call("GET", path).ok

    state = write_list(tmp_path / "state.json", deny(operation, proxied))
    with closing(start_proxy(state=state)) as proxy:
        service = OBJECTS[0][0]
        probe = {"CREATE": "POST", "UPDATE": "PUT", "DELETE": "DELETE"}[operation]
        eventually(lambda: outcome(proxy, native, service, "", probe != "POST", probe, "application/json", None if probe == "DELETE" else service)[1])
        differences, denied = [], set()
        for (obj, subresources), exists in itertools.product(OBJECTS, (False, True)):
            for subresource in ["", *subresources]:
                for write in writes(obj, subresource):
                    expected, got = (outcome(proxy, side, obj, subresource, exists, *write) for side in (native, proxied))
                    if expected[1]:
                        denied.add((obj["kind"], subresource, exists, write[0]))
                    if got != expected:
                        differences.append(f"{write[:2]} of {obj['kind']}/{subresource}, {exists=}: {got}, not {expected}")
    assert not differences, "\n".join(differences)
    assert ("Service", "status", False, "PUT") in denied if operation == "CREATE" else denied
