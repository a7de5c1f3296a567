"""What tests and benchmarks of `--store` share: an etcd that can be restarted, and a client of StateService."""

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import grpc
from google.protobuf import descriptor_pool, json_format, message_factory
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from cluster import free_port, stop
from harness import Admitd, eventually, manifest, run, unique

STATE_SERVICE = "admitd.v1.StateService"
ORDERS = "count/orders.shop.example.com"
ORDER_DEFINITION = manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", "orders.shop.example.com", spec={
    "group": "shop.example.com", "scope": "Namespaced", "names": {"kind": "Order", "plural": "orders"},
    "versions": [{"name": "v1", "served": True, "storage": True,
                  "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}}]})


def tenant(name: str, orders: int) -> list[dict]:
    return [manifest("v1", "Namespace", name), manifest("v1", "ResourceQuota", "plan", name, spec={"hard": {ORDERS: str(orders)}})]


def order(namespace: str, name: str) -> dict:
    return manifest("shop.example.com/v1", "Order", name, namespace)


class Etcd:
    """One member. `client_flags` are for etcdctl."""

    def __init__(self, home: Path, *flags: str, scheme: str = "http", client_flags: Sequence[str] = ()):
        self.home, self.flags, self.scheme, self.client_flags = home / unique("etcd"), flags, scheme, client_flags
        self.port, self.peer = free_port(), f"http://127.0.0.1:{free_port()}"
        self.store = f"--store=etcd://127.0.0.1:{self.port}/admitd"
        self.start()

    def start(self, port: int = 0) -> None:
        """On another port, no replica can reach it."""
        self.url = f"{self.scheme}://127.0.0.1:{port or self.port}"
        self.process = subprocess.Popen(
            ["etcd", f"--data-dir={self.home}", f"--listen-client-urls={self.url}", f"--advertise-client-urls={self.url}",
             f"--listen-peer-urls={self.peer}", f"--initial-advertise-peer-urls={self.peer}",
             f"--initial-cluster=default={self.peer}", *self.flags], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            eventually(lambda: self.ctl("endpoint", "health", check=False).returncode == 0)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        stop(self.process)

    def ctl(self, *arguments: object, check: bool = True) -> subprocess.CompletedProcess[str]:
        return run("etcdctl", f"--endpoints={self.url}", *self.client_flags, *arguments, check=check)


class Replica(Admitd):
    """`admitd serve --charge-quota` with StateService, once it is ready."""

    def __init__(self, home: Path, *flags: str):
        self.admin_address = f"127.0.0.1:{free_port()}"
        super().__init__(home, f"--admin-listen={self.admin_address}", "--charge-quota", *flags)
        self.admin_channel = grpc.insecure_channel(self.admin_address, [("grpc.enable_http_proxy", 0)])
        try:
            self.wait_for("/readyz")
            grpc.channel_ready_future(self.admin_channel).result(timeout=30)
            descriptors = descriptor_pool.DescriptorPool(ProtoReflectionDescriptorDatabase(self.admin_channel))
            self._state_service = descriptors.FindServiceByName(STATE_SERVICE)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.admin_channel.close()
        super().close()

    def admin(self, rpc: str, **request: Any) -> dict:
        method = self._state_service.FindMethodByName(rpc)
        sent, received = map(message_factory.GetMessageClass, (method.input_type, method.output_type))
        stub: Any = self.admin_channel.unary_unary(f"/{STATE_SERVICE}/{rpc}", sent.SerializeToString, received.FromString)
        return json_format.MessageToDict(stub(json_format.ParseDict(request, sent()), timeout=60))

    def apply(self, objects: Sequence[dict] = (), delete: Sequence[dict] = ()) -> int:
        """The revision."""
        return int(self.admin("Apply", objects=list(map(json.dumps, objects)), delete=list(map(json.dumps, delete)))["revision"])

    def stored(self, kind: str, namespace: str = "") -> list[dict]:
        page = self.admin("List", kind=kind, namespace=namespace, storeOnly=True, pageSize=10_000)
        assert "nextPageToken" not in page
        return [json.loads(item["object"]) for item in page.get("items", [])]

    def orders_used(self, namespace: str) -> int:
        return int(self.stored("ResourceQuota", namespace)[0]["status"]["used"][ORDERS].replace("k", "000"))
