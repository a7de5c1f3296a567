"""Requests other than the benchmark Pod's create, so that tuning serves more than one."""

import copy
import hmac
import json
import tempfile
from base64 import urlsafe_b64encode
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from harness import manifest, run, write_list
from hooks import make_certificates
from measure import ALLOWED_POD, CONNECTIONS, IN_FLIGHT, WITHOUT_POLICIES, microseconds_a_call
from proxy import Proxy

POD = ALLOWED_POD["request"]["object"]
LINE = {"type": "object", "required": ["sku"], "properties": {
    "sku": {"type": "string", "pattern": "^[a-z]+-[0-9]+$", "maxLength": 20}, "count": {"type": "integer", "minimum": 1, "default": 1}}}
ORDER = {"type": "object", "properties": {"spec": {
    "type": "object", "x-kubernetes-validations": [{"rule": "self.lines.map(line, line.count).sum() <= self.limit"}],
    "properties": {"limit": {"type": "integer"}, "due": {"type": "string", "format": "date-time"}, "lines": {
        "type": "array", "maxItems": 100, "items": LINE, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["sku"]}}}}}
ORDERS = manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", "orders.example.com", spec={
    "group": "example.com", "scope": "Namespaced", "names": {"kind": "Order", "plural": "orders"},
    "versions": [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": ORDER}}]})


def case(obj: dict, resource: str, **more: object) -> dict:
    group, _, version = obj["apiVersion"].rpartition("/")
    return {"request": ALLOWED_POD["request"] | {
        "kind": {"group": group, "version": version, "kind": obj["kind"]},
        "resource": {"group": group, "version": version, "resource": resource},
        "name": obj["metadata"]["name"], "object": obj} | more}


def config_map() -> dict:
    return case(manifest("v1", "ConfigMap", "settings", "shop", data={f"key-{n}": "value " * 8 for n in range(10)}), "configmaps")


def deployment_update() -> dict:
    labels = POD["metadata"]["labels"]
    spec = {"replicas": 3, "selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": POD["spec"]}}
    old = manifest("apps/v1", "Deployment", "checkout", "shop", spec=spec)
    new = copy.deepcopy(old)
    new["spec"]["template"]["spec"]["containers"][0]["image"] += "-next"
    return case(new, "deployments", operation="UPDATE", oldObject=old, options={})


def order() -> dict:
    spec = {"limit": 100, "due": "2030-01-01T00:00:00Z", "lines": [{"sku": f"item-{n}"} for n in range(10)]}
    return case(manifest("example.com/v1", "Order", "first", "shop", spec=spec), "orders")


def enlarged_pod(times: int) -> dict:
    """The benchmark Pod with more containers, until its JSON is so many times as long."""
    pod = copy.deepcopy(POD)
    containers = pod["spec"]["containers"]
    while len(json.dumps(pod)) < times * len(json.dumps(POD)):
        containers.append(containers[0] | {"name": f"copy-{len(containers)}"})
    return case(pod, "pods")


def base64url(data: bytes) -> str:
    return urlsafe_b64encode(data).decode().rstrip("=")


@contextmanager
def through_envoy(*flags: str) -> Iterator[Callable[[int], float]]:
    """Measures admitd's CPU time for a POST of the benchmark Pod to Envoy, which answers in place of an upstream."""
    with tempfile.TemporaryDirectory() as folder:
        home, key = Path(folder), b"a key of the benchmark, 32 bytes"
        make_certificates(home)
        (home / "jwks.json").write_text(json.dumps({"keys": [{"kty": "oct", "alg": "HS256", "k": base64url(key)}]}))
        (home / "pod.json").write_text(json.dumps(POD))
        claims = {"iss": "https://issuer.example.com", "aud": "api", "sub": "ann"}
        token = ".".join(base64url(json.dumps(part).encode()) for part in ({"alg": "HS256"}, claims))
        token += "." + base64url(hmac.digest(key, token.encode(), "sha256"))
        settings = {"/etc/envoy/tls/tls.crt": f"{home}/hook.crt", "/etc/envoy/tls/tls.key": f"{home}/hook.key",
                    "/etc/envoy/clients": folder, "route: {cluster: api, timeout: 60s}": "direct_response: {status: 201}"}
        state = write_list(home / "state.json", WITHOUT_POLICIES)
        with closing(Proxy(home, "rest", settings, "--state", state, *flags)) as proxy:
            def post(calls: int) -> None:
                report = run("h2load", f"-n{calls}", f"-c{CONNECTIONS}", f"-m{IN_FLIGHT // CONNECTIONS}", f"-d{home}/pod.json",
                             "-Hcontent-type: application/json", f"-Hauthorization: Bearer {token}",
                             f"{proxy.url}/api/v1/namespaces/shop/pods").stdout
                if f"{calls} 2xx" not in report:
                    raise SystemExit(f"wrong answers:\n{report}")

            yield partial(microseconds_a_call, proxy.admitd.process, post)
