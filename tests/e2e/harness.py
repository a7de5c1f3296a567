"""The processes that end-to-end tests drive: a real cluster, and admitd with a gRPC client."""

import json
import os
import re
import socket
import subprocess
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import grpc
import requests
from google.protobuf import descriptor_pool, json_format, message_factory
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from cluster import TOKEN, ApiServer, Etcd, free_port, stop
from replay import SERVICE

T = TypeVar("T")
ROOT = Path(__file__).resolve().parents[2]


def binary() -> str:
    if "ADMITD" not in os.environ:
        raise RuntimeError("ADMITD names no binary: start these tests with tests/e2e/run")
    return os.environ["ADMITD"]


def run(*command: object, check: bool = True, **options: Any) -> subprocess.CompletedProcess[str]:
    """A command's result. Unless `check` is off, it must succeed."""
    done = subprocess.run(list(map(str, command)), text=True, capture_output=True, timeout=1200, check=False, **options)
    assert not (check and done.returncode), f"{command}:\n{done.stdout[-8000:]}{done.stderr[-8000:]}"
    return done


def build_go(module: Path, home: Path) -> Path:
    run("go", "build", "-o", home / module.name, ".", cwd=module)
    return home / module.name


def eventually(probe: Callable[[], T], seconds: float = 60) -> T:
    """The first true result of a probe."""
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, f"still {result!r} after {seconds} s"
        time.sleep(0.05)
    return result


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def listening(port: int, *command: object, **options: Any) -> Iterator[subprocess.Popen]:
    """Runs a server, which is to listen on this port of loopback."""
    process = subprocess.Popen(list(map(str, command)), **options)
    try:
        eventually(lambda: process.poll() is not None or is_listening(port))
        assert process.poll() is None, f"{command} has ended"
        yield process
    finally:
        stop(process)


def unique(prefix: str) -> str:
    """A name that no other test on the shared cluster has."""
    return f"{prefix}-{uuid.uuid4().hex[:8]}"


def manifest(api_version: str, kind: str, name: str, namespace: str = "", **fields: Any) -> dict:
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {}) | fields.pop("metadata", {})
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def pod(namespace: str, name: str = "web", **spec: Any) -> dict:
    return manifest("v1", "Pod", name, namespace, spec={"containers": [{"name": "app", "image": "app:1"}], **spec})


def webhook_configuration(phase: str, name: str, resource: str = "configmaps", **fields: Any) -> dict:
    """One webhook for all that is done to a core resource, at the path `name` of a `Hooks` server."""
    webhook = {"name": f"{name}.example.com", "admissionReviewVersions": ["v1"], "sideEffects": "None",
               "clientConfig": {"url": f"https://WEBHOOK_HOST/{name}", "caBundle": "WEBHOOK_CA"},
               "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["*"], "resources": [resource]}]}
    return manifest("admissionregistration.k8s.io/v1", f"{phase}WebhookConfiguration", unique(name), webhooks=[webhook | fields])


def write_list(path: Path, objects: list[dict]) -> str:
    path.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))
    return str(path)


class Cluster(ApiServer):
    """etcd and kube-apiserver, without controllers."""

    def __init__(self, home: Path, flags: list[str] | None = None):
        self.home, self.etcd, self.ca_file = home, Etcd(home), home / "certs/apiserver.crt"
        try:
            super().__init__(home, self.etcd, flags or [])
        except BaseException:
            stop(self.etcd.process)
            raise

    def close(self) -> None:
        stop(self.process)
        stop(self.etcd.process)

    def restart(self, *more_flags: str) -> None:
        """Kills the API server if it runs, and starts it again at the same address."""
        stop(self.process)
        command = [*self.process.args, *more_flags]  # type: ignore[misc]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=self.log.open("a"))
        self._wait_until_ready()

    def kubeconfig(self, token: str = TOKEN, server: str = "") -> str:
        """The path of a new kubeconfig, by default the administrator's."""
        path = self.home / unique("kubeconfig")
        cluster = {"server": server or self.url, "certificate-authority": str(self.ca_file)}
        path.write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "e2e",
            "clusters": [{"name": "e2e", "cluster": cluster}],
            "users": [{"name": "e2e", "user": {"token": token}}],
            "contexts": [{"name": "e2e", "context": {"cluster": "e2e", "user": "e2e"}}]}))
        return str(path)

    def must(self, method: str, path: str, body: object = None, **options: Any) -> dict:
        reply = self.call(method, path, body, **options)
        assert reply.ok, f"{method} {path}: {reply.text}"
        return reply.json()

    def create(self, obj: dict) -> dict:
        return self.must("POST", self.path(obj, named=False), obj)

    def get(self, obj: dict) -> dict:
        return self.must("GET", self.path(obj))

    def patch(self, obj: dict, patch: dict, subresource: str = "") -> dict:
        path = self.path(obj) + (f"/{subresource}" if subresource else "")
        return self.must("PATCH", path, patch, content_type="application/merge-patch+json")

    def delete(self, obj: dict) -> dict:
        return self.must("DELETE", self.path(obj))

    def token(self, namespace: str, account: str = "default") -> str:
        return self.must("POST", f"/api/v1/namespaces/{namespace}/serviceaccounts/{account}/token", {"spec": {}})["status"]["token"]

    def namespace(self, **labels: str) -> str:
        """A new namespace, with the default ServiceAccount that a controller would add."""
        name = unique("e2e")
        self.create(manifest("v1", "Namespace", name, metadata={"labels": labels}))
        self.create(manifest("v1", "ServiceAccount", "default", name))
        return name


class Admitd:
    """`admitd serve` on free loopback ports."""

    def __init__(self, home: Path, *flags: str, env: dict[str, str] | None = None, address: str = "", program: str = ""):
        self.address, self.metrics_address = address or f"127.0.0.1:{free_port()}", f"127.0.0.1:{free_port()}"
        self.log = home / f"{unique('admitd')}.log"
        command = [program or binary(), "serve", "--listen", self.address, "--metrics-listen", self.metrics_address, *flags]
        self.process = subprocess.Popen(command, stdout=self.log.open("w"), stderr=subprocess.STDOUT,
                                        env=os.environ | (env or {}))
        self.channel = grpc.insecure_channel(self.address, [("grpc.enable_http_proxy", 0), ("grpc.default_authority", "admitd"),
                                                            ("grpc.max_receive_message_length", -1)])
        self.http = requests.Session()
        self.http.trust_env = False
        self._service: Any = None

    def close(self) -> None:
        self.channel.close()
        stop(self.process)

    def wait_for(self, path: str) -> None:
        """Waits until /healthz or /readyz says yes."""
        def answers() -> bool:
            assert self.process.poll() is None, f"admitd has ended:\n{self.log.read_text()}"
            try:
                return self.http.get(f"http://{self.metrics_address}{path}", timeout=10).ok
            except requests.ConnectionError:
                return False

        eventually(answers)
        grpc.channel_ready_future(self.channel).result(timeout=30)
        descriptors = descriptor_pool.DescriptorPool(ProtoReflectionDescriptorDatabase(self.channel))
        self._service = descriptors.FindServiceByName(SERVICE)

    def is_ready(self) -> bool:
        return self.http.get(f"http://{self.metrics_address}/readyz", timeout=10).ok

    def message_types(self, rpc: str) -> tuple[Any, Any]:
        """The classes of an RPC's request and reply."""
        method = self._service.FindMethodByName(rpc)
        return message_factory.GetMessageClass(method.input_type), message_factory.GetMessageClass(method.output_type)

    def call(self, rpc: str, request: dict, timeout: float = 40) -> dict:
        """One RPC, with both messages in protobuf's JSON form."""
        sent, received = self.message_types(rpc)
        stub = self.channel.unary_unary(f"/{SERVICE}/{rpc}", sent.SerializeToString, received.FromString)
        return json_format.MessageToDict(stub(json_format.ParseDict(request, sent()), timeout=timeout))

    def review(self, obj: dict | None, operation: str = "CREATE", timeout: float = 40, **attributes: Any) -> dict:
        """The decision, always with `allowed`, `message` and the resulting `object`. The user is an administrator."""
        attributes = {"userInfo": {"username": "admin", "groups": ["system:masters"]}, "object": obj,
                      "operation": f"OPERATION_{operation}"} | attributes
        attributes |= {key: json.dumps(attributes[key]) for key in ("object", "oldObject") if attributes.get(key)}
        decision = self.call("Review", {"attributes": attributes}, timeout)["decision"]
        return decision | {"allowed": decision.get("allowed", False),
                           "message": decision.get("status", {}).get("message", ""),
                           "object": json.loads(decision["object"]) if "object" in decision else obj}

    def metric(self, name: str, **labels: str) -> float:
        """The sum of a metric's series that have these labels. It fails if there is none."""
        text = self.http.get(f"http://{self.metrics_address}/metrics", timeout=10).text
        series = re.findall(rf"^{name}(\{{.*\}})? (\S+)$", text, re.MULTILINE)
        values = [float(value) for found, value in series if all(f'{k}="{v}"' in found for k, v in labels.items())]
        assert values, f"no {name} with {labels}"
        return sum(values)
