"""Rules on another version of a CRD that converts by webhook: admitd answers as the cluster does."""

import base64
import copy
import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness import eventually, manifest
from hooks import answer, make_certificates

GROUP = "conversion.example.com"
POLICIES = "admissionregistration.k8s.io"
# What the webhook does wrong, by the object's name.
FAULTS = {
    "refused": lambda response, obj: response.update(result={"status": "Failure", "message": "no such kite"}),
    "silent": lambda response, obj: response.update(result={}),
    "twice": lambda response, obj: response["convertedObjects"].append(obj),
    "unconverted": lambda response, obj: obj.update(apiVersion=f"{GROUP}/v9"),
    "renamed": lambda response, obj: obj["metadata"].update(name="other"),
    "meddling": lambda response, obj: obj["metadata"].update(labels={"seen": "yes"}, finalizers=["example.com/no"]),
}


class Server(BaseHTTPRequestHandler):
    """v1 has spec.size, and v2 has spec.span. The admission webhook notes the span that it saw."""

    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["content-length"])))
        request = review["request"]
        if review["kind"] == "AdmissionReview":
            body = answer(review, {"patch": [{"op": "add", "path": "/spec/seen", "value": request["object"]["spec"]["span"]}]})
        else:
            obj = copy.deepcopy(request["objects"][0]) | {"apiVersion": request["desiredAPIVersion"]}
            old, new = ("size", "span") if obj["apiVersion"].endswith("v2") else ("span", "size")
            obj["spec"][new] = obj["spec"].pop(old)
            response = {"uid": request["uid"], "result": {"status": "Success"}, "convertedObjects": [obj]}
            FAULTS.get(obj["metadata"]["name"], lambda *_: None)(response, obj)
            body = json.dumps({"apiVersion": review["apiVersion"], "kind": review["kind"], "response": response}).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def address(tmp_path):
    make_certificates(tmp_path)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "hook.crt", tmp_path / "hook.key")
    with ThreadingHTTPServer(("127.0.0.1", 0), Server) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield {"url": f"https://127.0.0.1:{server.server_port}", "caBundle": base64.b64encode((tmp_path / "ca.crt").read_bytes()).decode()}
        server.shutdown()


def kite(name, judge, size):
    return manifest(f"{GROUP}/v1", "Kite", name, "default", metadata={"labels": {"judge": judge}}, spec={"size": size})


def rules(address):
    """Each judges v2, and only the kites whose label asks for it."""
    on_v2 = [{"apiGroups": [GROUP], "apiVersions": ["v2"], "operations": ["CREATE"], "resources": ["kites"]}]

    def only(judge):
        return {"objectSelector": {"matchLabels": {"judge": judge}}}

    yield manifest(f"{POLICIES}/v1", "MutatingWebhookConfiguration", "kites", webhooks=[{
        "name": "kites.example.com", "admissionReviewVersions": ["v1"], "sideEffects": "None", "failurePolicy": "Ignore",
        "clientConfig": address, "rules": on_v2, **only("webhook")}])
    yield manifest(f"{POLICIES}/v1", "ValidatingAdmissionPolicy", "kites", spec={
        "matchConstraints": {"resourceRules": on_v2, **only("validation")}, "validations": [{"expression": "object.spec.span < 10"}]})
    yield manifest(f"{POLICIES}/v1", "ValidatingAdmissionPolicyBinding", "kites", spec={"policyName": "kites", "validationActions": ["Deny"]})
    doubled = {"patchType": "JSONPatch", "jsonPatch": {
        "expression": "[JSONPatch{op: 'replace', path: '/spec/span', value: object.spec.span * 2}]"}}
    yield manifest(f"{POLICIES}/v1beta1", "MutatingAdmissionPolicy", "kites", spec={
        "matchConstraints": {"resourceRules": on_v2, **only("mutation")}, "mutations": [doubled], "reinvocationPolicy": "Never"})
    yield manifest(f"{POLICIES}/v1beta1", "MutatingAdmissionPolicyBinding", "kites", spec={"policyName": "kites"})


def test_webhooks_and_policies_see_converted_objects(cluster, create, serve, address):
    def version(name, field):
        spec = {"type": "object", "properties": {key: {"type": "integer"} for key in (field, "seen")}}
        return {"name": name, "served": True, "storage": name == "v1",
                "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}}

    create(manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"kites.{GROUP}", spec={
        "group": GROUP, "scope": "Namespaced", "names": {"kind": "Kite", "plural": "kites"},
        "versions": [version("v1", "size"), version("v2", "span")],
        "conversion": {"strategy": "Webhook", "webhook": {"conversionReviewVersions": ["v1"], "clientConfig": address}}}))
    for rule in rules(address):
        create(rule)

    def essence(obj):
        return obj["spec"], obj["metadata"].get("labels"), obj["metadata"].get("finalizers")

    def by_cluster(obj):
        reply = cluster.call("POST", cluster.path(obj, named=False), obj, params={"dryRun": "All"})
        return essence(reply.json()) if reply.ok else (reply.status_code, reply.json()["message"])

    def by_admitd(obj):
        decision = admitd.review(obj)
        return essence(decision["object"]) if decision["allowed"] else (decision["status"]["code"], decision["message"])

    eventually(lambda: by_cluster(kite("k", "webhook", 3))[0] == {"size": 3, "seen": 3})
    eventually(lambda: by_cluster(kite("k", "mutation", 3))[0] == {"size": 6})
    eventually(lambda: by_cluster(kite("k", "validation", 30))[0] == 422)
    admitd = serve("--kubeconfig", cluster.kubeconfig())
    kites = {(name, judge, size): kite(name, judge, size) for judge in ("webhook", "mutation", "validation")
             for name, size in [("small", 3), ("large", 30), *((fault, 3) for fault in FAULTS)]}
    assert {case: by_admitd(obj) for case, obj in kites.items()} == {case: by_cluster(obj) for case, obj in kites.items()}
