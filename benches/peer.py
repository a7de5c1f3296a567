"""The Go peer: Kubernetes' own admission chain behind grpc-go, from tools/reference/go-chain."""

import copy
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import grpc
from google.protobuf import json_format

from cluster import free_port
from harness import Admitd, Cluster, eventually, listening
from measure import ALLOWED_POD, REVIEW, Load
from replay import attributes_of

# The peer's reply has the verdict and the object, and no annotations.
PEER_POD = ALLOWED_POD | {"expect": {key: ALLOWED_POD["expect"][key] for key in ("allowed", "object")}}


@dataclass
class Peer:
    address: str
    process: subprocess.Popen
    log: Path
    channel: grpc.Channel
    # The peer has no reflection.
    described_by: Admitd

    def message_types(self, rpc: str) -> tuple[Any, Any]:
        return self.described_by.message_types(rpc)

    def allows(self, case: dict) -> bool:
        sent, received = self.message_types("Review")
        request = json_format.ParseDict({"attributes": attributes_of(case["request"])}, sent())
        stub: Any = self.channel.unary_unary(REVIEW, sent.SerializeToString, received.FromString)
        return stub(request, timeout=60).decision.allowed


@contextmanager
def peer_load(state: list[dict], cases: list[dict], admitd: Admitd) -> Iterator[Load]:
    """The benchmark Pod for a peer with this state, once that gives the cases their recorded verdicts."""
    with tempfile.TemporaryDirectory() as home, ExitStack() as running:
        cluster = running.enter_context(closing(Cluster(Path(home))))
        for obj in copy.deepcopy(state):
            del obj["metadata"]["resourceVersion"]
            cluster.call("POST", cluster.path(obj, named=False), obj)
        port, log = free_port(), Path(home) / "peer.log"
        address = f"127.0.0.1:{port}"
        process = running.enter_context(listening(port, "go-chain", cluster.kubeconfig(), address, stderr=log.open("w")))
        channel = running.enter_context(grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]))
        peer = Peer(address, process, log, channel, admitd)
        creates = [case for case in cases if "submitted" in case]
        eventually(lambda: all(peer.allows(case) == case["expect"]["allowed"] for case in creates))
        yield Load.of(peer, PEER_POD)
