"""Stores the objects that admitd admits: gateway.py PORT ADMITD FOLDER"""

import json
import re
import sys
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import grpc
from admitd.v1 import admission_pb2 as api
from admitd.v1.admission_pb2_grpc import AdmissionServiceStub

MAX_BODY = 3 << 20
TIMEOUT_SECONDS = 10


class Refusal(Exception):
    """Why a request ends, with the HTTP status that says so."""

    def __init__(self, code: int, message: str):
        self.code, self.message = code, message


def judge(rpc: grpc.UnaryUnaryMultiCallable, request: api.AdmitRequest | api.ValidateRequest) -> api.Decision:
    """Passes only a decision that allows. An error is no decision."""
    try:
        decision = rpc(request, timeout=TIMEOUT_SECONDS).decision
    except grpc.RpcError as error:
        if error.code() == grpc.StatusCode.INVALID_ARGUMENT:
            raise Refusal(400, error.details() or "") from error
        raise Refusal(503, "admission gave no decision") from error
    if not decision.allowed:
        # A webhook may deny with any code.
        raise Refusal(min(max(decision.status.code, 400), 599), decision.status.message)
    return decision


def admit(admitd: AdmissionServiceStub, attributes: api.Attributes) -> list[str]:
    """Leaves the object to store in the attributes, and returns the warnings."""
    admitted = judge(admitd.Admit, api.AdmitRequest(attributes=attributes))
    attributes.object = admitted.object or attributes.object
    # The API's own validation goes between the phases, where it sees the mutated object.
    if "name" not in json.loads(attributes.object).get("metadata", {}):
        raise Refusal(422, "metadata.name is required")
    validated = judge(admitd.Validate, api.ValidateRequest(attributes=attributes))
    return [*admitted.warnings, *validated.warnings]


def serve(port: int, admitd: AdmissionServiceStub, folder: Path) -> None:
    class Handler(BaseHTTPRequestHandler):
        def create(self) -> dict[str, object]:
            route, length = re.fullmatch(r"/namespaces/([^/]+)", self.path), self.headers.get("Content-Length", "")
            if not route:
                raise Refusal(404, "no such path")
            if not length.isdecimal() or int(length) > MAX_BODY:
                raise Refusal(413, "the body is too large")
            attributes = api.Attributes(
                operation=api.OPERATION_CREATE,
                namespace=route[1],
                object=self.rfile.read(int(length)).decode(errors="replace"),
                user_info=api.UserInfo(username=self.headers.get("X-Remote-User", "")),
            )
            warnings, file = admit(admitd, attributes), f"{uuid.uuid4()}.json"
            (folder / file).write_text(attributes.object, encoding="utf-8")
            return {"file": file, "warnings": warnings}

        def do_POST(self) -> None:
            try:
                code, answer = 201, self.create()
            except Refusal as refusal:
                code, answer = refusal.code, {"message": refusal.message}
            self.send_response(code)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

    ThreadingHTTPServer(("127.0.0.1", port), Handler).serve_forever()


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    serve(int(sys.argv[1]), AdmissionServiceStub(grpc.insecure_channel(sys.argv[2])), Path(sys.argv[3]))
