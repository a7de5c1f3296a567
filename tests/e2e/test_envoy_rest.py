"""`--ext-proc rest`: an API that is not Kubernetes, behind the shipped Envoy configuration."""

import hmac
import json
import threading
from base64 import urlsafe_b64encode
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness import ROOT, manifest, run
from hooks import make_certificates
from proxy import Proxy

KEY = b"a key for tests, of 32 bytes ..."
BOOKS = "/apis/library.example.com/v1/namespaces/default/books"


class Api(BaseHTTPRequestHandler):
    """Stores whatever it is sent, dry run or not."""

    def answer(self):
        server, path = self.server, self.path.partition("?")[0]
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        if self.command != "GET":
            server.writes.append((self.command, body))
        if self.command == "POST":
            path += "/" + body["metadata"]["name"]
            server.objects[path] = body
        text = json.dumps(server.objects.get(path)).encode()
        self.send_response(200 if path in server.objects else 404)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer


def encoded(data):
    return urlsafe_b64encode(data).decode().rstrip("=")


def bearer(user, *groups, key=KEY):
    claims = {"iss": "https://issuer.example.com", "aud": "api", "sub": user, "groups": groups}
    signed = ".".join(encoded(json.dumps(part).encode()) for part in ({"alg": "HS256"}, claims))
    return f"Bearer {signed}.{encoded(hmac.digest(key, signed.encode(), 'sha256'))}"


def book(name, **labels):
    return manifest("library.example.com/v1", "Book", name, metadata={"labels": labels, "resourceVersion": "7"})


@pytest.fixture
def api():
    with ThreadingHTTPServer(("127.0.0.1", 0), Api) as server:
        server.objects, server.writes = {}, []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def rest(api, tmp_path):
    make_certificates(tmp_path)
    (tmp_path / "jwks.json").write_text(json.dumps({"keys": [{"kty": "oct", "alg": "HS256", "k": encoded(KEY)}]}))
    settings = {"/etc/envoy/tls/tls.crt": f"{tmp_path}/hook.crt", "/etc/envoy/tls/tls.key": f"{tmp_path}/hook.key",
                "/etc/envoy/clients": str(tmp_path), "port_value: 8080": f"port_value: {api.server_port}"}
    flags = [f"--ext-proc-upstream=http://127.0.0.1:{api.server_port}", f"--state={ROOT}/tests/e2e/proxy-state.yaml"]
    with closing(Proxy(tmp_path, "rest", settings, *flags)) as proxy:
        proxy.tls.load_verify_locations(tmp_path / "ca.crt")
        proxy.headers["authorization"] = bearer("ann")
        yield proxy


def test_the_user_comes_from_a_verified_token_or_certificate(rest, api, tmp_path):
    assert "by ann in ops+system:authenticated" in rest.send(
        "POST", BOOKS, book("a", echo=""), authorization=bearer("ann", "ops")).headers["warning"]
    for headers, code in [({"authorization": bearer("ann", key=b"forged")}, 401), ({"impersonate_user": "root"}, 403),
                          ({"authorization": None, "x_remote_user": "ann", "x_forwarded_client_cert": 'Subject="CN=ann"'}, 401),
                          ({"authorization": bearer("ann", "blocked")}, 422)]:
        assert rest.send("POST", BOOKS, book("b"), **headers).code == code
    assert len(api.writes) == 1

    run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-CA", "ca.crt",
        "-CAkey", "ca.key", "-subj", "/O=devs/O=ops/CN=carol", "-keyout", "carol.key", "-out", "carol.crt", cwd=tmp_path)
    rest.tls.load_cert_chain(tmp_path / "carol.crt", tmp_path / "carol.key")
    assert "by carol in devs+ops+" in rest.send("POST", BOOKS, book("c", echo=""), authorization=None).headers["warning"]


def test_the_api_receives_the_mutated_object(rest, api):
    sent = manifest("v1", "ConfigMap", "c", "default")
    assert rest.send("POST", "/api/v1/namespaces/default/configmaps", sent, authorization=bearer("ann", "signers")).code == 200
    assert api.writes == [("POST", sent | {"metadata": sent["metadata"] | {"annotations": {"writer": "ann"}}})]


def test_changes_are_judged_against_what_is_stored_and_never_tried_out(rest, api):
    api.objects[f"{BOOKS}/a"] = book("a", keep="")
    for method, target, body, content_type, code in [
        ("PUT", "a", book("a", bad=""), "application/json", 422),
        ("PATCH", "a", {"metadata": {"labels": {"bad": ""}}}, "application/merge-patch+json", 422),
        ("PATCH", "a", [{"op": "add", "path": "/metadata/labels/bad", "value": ""}], "application/json-patch+json", 422),
        ("PATCH", "a", {}, "application/strategic-merge-patch+json", 415),
        ("PATCH", "a", book("a"), "application/apply-patch+yaml", 415),
        ("DELETE", "a?dryRun=All", None, None, 422),
        ("DELETE", "absent", None, None, 404),
    ]:
        assert rest.send(method, f"{BOOKS}/{target}", body, content_type).code == code
    assert api.writes == []
    assert rest.send("PATCH", f"{BOOKS}/a", {"pages": 3}, "application/merge-patch+json").code == 200
    assert api.writes == [("PATCH", {"pages": 3, "metadata": {"resourceVersion": "7"}})]
