"""An orders API that keeps its tenants to itself, and stores what admitd admits: gateway.py PORT ADMITD"""

import json
import re
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import grpc
from admitd.v1 import admission_pb2 as api
from admitd.v1.admission_pb2_grpc import AdmissionServiceStub

ROUTE = re.compile(r"/v1/tenants/([a-z0-9-]+)(/orders(?:/([a-z0-9-]+))?)?")
COUNT = "count/orders.shop.example.com"
MAX_BODY = 64 << 10
TIMEOUT_SECONDS = 10


class Refusal(Exception):
    """Why a request ends, with the HTTP status that says so."""

    def __init__(self, code: int, message: str):
        self.code, self.message = code, message


@dataclass
class Tenant:
    """Stands for rows in a database, and its lock for a transaction."""

    name: str
    plan: dict
    orders: dict[str, dict] = field(default_factory=dict)
    used: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)

    def context(self) -> list[str]:
        """All that admitd is to know of this tenant, for one request."""
        return [json.dumps({"apiVersion": "v1", **obj}) for obj in (
            {"kind": "Namespace", "metadata": {"name": self.name, "labels": {"region": self.plan["region"]}}},
            {"kind": "ConfigMap", "metadata": {"namespace": self.name, "name": "limits"},
             "data": {"maxQuantity": str(self.plan["maxQuantity"])}},
            {"kind": "ResourceQuota", "metadata": {"namespace": self.name, "name": "orders"},
             "status": {"hard": {COUNT: str(self.plan["maxOrders"])}, "used": {COUNT: str(self.used)}}},
        )]

    def wrap(self, order: dict | None) -> str:
        if order is None:
            return ""
        metadata = {"namespace": self.name, "name": order["id"]}
        return json.dumps({"apiVersion": "shop.example.com/v1", "kind": "Order", "metadata": metadata, "spec": order})


class Gateway(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, port: int, admitd: str):
        super().__init__(("127.0.0.1", port), Handler)
        self.admitd = AdmissionServiceStub(grpc.insecure_channel(admitd))
        self.tenants: dict[str, Tenant] = {}

    def review(self, attributes: api.Attributes) -> api.Decision:
        """Returns only a decision that allows. An error is no decision."""
        try:
            decision = self.admitd.Review(api.ReviewRequest(attributes=attributes), timeout=TIMEOUT_SECONDS).decision
        except grpc.RpcError as error:
            if error.code() == grpc.StatusCode.INVALID_ARGUMENT:
                raise Refusal(400, error.details() or "") from error
            raise Refusal(503, "admission gave no decision") from error
        if not decision.allowed:
            # A webhook may deny with any code.
            raise Refusal(min(max(decision.status.code, 400), 599), decision.status.message)
        return decision

    def write(self, tenant: Tenant, operation: str, order_id: str, order: dict | None, user: str) -> dict | None:
        """Reads, asks and stores in one transaction, so that racing orders cannot share the last of a quota."""
        with tenant.lock:
            stored = tenant.orders.get(order_id)
            if (stored is None) != (operation == "CREATE"):
                raise Refusal(409, "the order exists") if stored else Refusal(404, "no such order")
            decision = self.review(api.Attributes(
                operation=f"OPERATION_{operation}", object=tenant.wrap(order), old_object=tenant.wrap(stored),
                user_info=api.UserInfo(username=user), context=tenant.context()))
            tenant.used += sum(int(charge.amounts.get(COUNT, 0)) for charge in decision.charges)
            if order is None:
                del tenant.orders[order_id]
                return None
            tenant.orders[order_id] = json.loads(decision.object)["spec"] if decision.object else order
            return tenant.orders[order_id]


class Handler(BaseHTTPRequestHandler):
    server: Gateway

    def read(self, **required: type) -> dict:
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or int(length) > MAX_BODY:
            raise Refusal(413, "the body is too large")
        try:
            body = json.loads(self.rfile.read(int(length)))
        except (ValueError, RecursionError) as error:
            raise Refusal(400, "the body is not JSON") from error
        if not isinstance(body, dict) or any(type(body.get(key)) is not wanted for key, wanted in required.items()):
            raise Refusal(400, f"the body needs {', '.join(required)}")
        return body

    def act(self) -> tuple[int, dict | None]:
        route = ROUTE.fullmatch(self.path)
        if not route:
            raise Refusal(404, "no such path")
        name, orders, order_id = route.groups()
        if not orders and self.command == "PUT":
            plan = self.read(region=str, maxQuantity=int, maxOrders=int)
            self.server.tenants.setdefault(name, Tenant(name, plan)).plan = plan
            return 200, plan
        if not orders or bool(order_id) == (self.command == "POST"):
            raise Refusal(405, "no such method")
        tenant, user = self.server.tenants.get(name), self.headers.get("X-Remote-User", "")
        if not tenant:
            raise Refusal(404, "no such tenant")
        if self.command == "GET":
            if not (stored := tenant.orders.get(order_id)):
                raise Refusal(404, "no such order")
            return 200, stored
        if self.command == "DELETE":
            return 204, self.server.write(tenant, "DELETE", order_id, None, user)
        order = self.read(id=str)
        if not re.fullmatch("[a-z0-9-]+", order["id"]) or order_id not in (None, order["id"]):
            raise Refusal(400, "id must be lower-case letters, digits and hyphens, and agree with the path")
        code, operation = (200, "UPDATE") if order_id else (201, "CREATE")
        return code, self.server.write(tenant, operation, order["id"], order, user)

    def answer(self) -> None:
        try:
            code, body = self.act()
        except Refusal as refusal:
            code, body = refusal.code, {"status": refusal.code, "detail": refusal.message}
        self.send_response(code)
        self.send_header("Content-Type", "application/json" if code < 400 else "application/problem+json")
        self.end_headers()
        if body:
            self.wfile.write(json.dumps(body).encode())

    do_GET = do_POST = do_PUT = do_DELETE = answer


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    Gateway(int(sys.argv[1]), sys.argv[2]).serve_forever()
