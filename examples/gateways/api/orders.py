"""An orders API that knows nothing of admitd, and stores whatever it is sent: orders.py PORT"""

import hashlib
import json
import re
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ORDERS = re.compile(r"/v1/tenants/[^/]+/orders(/[^/]+)?")

orders: dict[str, bytes] = {}
lock = threading.Lock()


def etag(order: bytes) -> str:
    return f'"{hashlib.sha256(order).hexdigest()[:16]}"'


class Handler(BaseHTTPRequestHandler):
    def act(self, body: bytes) -> tuple[int, bytes]:
        route = ORDERS.fullmatch(self.path)
        if not route or bool(route[1]) == (self.command == "POST"):
            return 404, b""
        if self.command == "POST":
            path = f"{self.path}/{json.loads(body)['id']}"
            if path in orders:
                return 409, b""
            orders[path] = body
            return 201, body
        if self.path not in orders:
            return 404, b""
        # With this, no write lands on another version than it was judged against.
        if self.headers.get("If-Match", "*") not in ("*", etag(orders[self.path])):
            return 412, b""
        if self.command == "DELETE":
            del orders[self.path]
            return 204, b""
        if self.command == "PUT":
            orders[self.path] = body
        return 200, orders[self.path]

    def answer(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with lock:
            code, order = self.act(body)
        self.send_response(code)
        if order:
            self.send_header("Content-Type", "application/json")
            self.send_header("ETag", etag(order))
        self.end_headers()
        self.wfile.write(order)

    do_GET = do_POST = do_PUT = do_DELETE = answer


class Server(ThreadingHTTPServer):
    request_queue_size = 128


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    Server(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
