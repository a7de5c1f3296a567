"""`--ext-proc rest`: an API that is not Kubernetes, behind the shipped Envoy configuration."""

import hmac
import json
import queue
import socket
import threading
import time
from base64 import urlsafe_b64encode
from contextlib import ExitStack, closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness import ROOT, eventually, manifest, run
from hooks import make_certificates
from proxy import NEWEST, Proxy

KEY = b"a key for tests, of 32 bytes ..."
BOOKS = "/apis/library.example.com/v1/namespaces/default/books"
SIGNED = ("-CA", "ca.crt", "-CAkey", "ca.key")


class Api(BaseHTTPRequestHandler):
    """Stores whatever it is sent, dry run or not."""

    protocol_version = "HTTP/1.1"

    def answer(self):
        server, path = self.server, self.path.partition("?")[0]
        if "watch" in self.path:
            return self.stream_events()
        body = json.loads(self.read_body() or "null")
        if self.command != "GET":
            server.writes.append((self.command, body))
        if self.command == "POST":
            path += "/" + body["metadata"]["name"]
            server.objects[path] = body
        text = json.dumps(server.objects.get(path)).encode()
        self.send_response(200 if path in server.objects else 404)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        return self.wfile.write(text)

    def read_body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:size]
        self.rfile.readline()
        return body

    def stream_events(self):
        self.send_response(200)
        self.send_header("Connection", "close")
        self.end_headers()
        while event := self.server.events.get(timeout=60):
            self.wfile.write(event)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer


def encoded(data):
    return urlsafe_b64encode(data).decode().rstrip("=")


def bearer(user, *groups, key=KEY):
    claims = {"iss": "https://issuer.example.com", "aud": "api", "sub": user, "groups": groups}
    signed = ".".join(encoded(json.dumps(part).encode()) for part in ({"alg": "HS256"}, claims))
    return f"Bearer {signed}.{encoded(hmac.digest(key, signed.encode(), 'sha256'))}"


def book(name, **labels):
    return manifest("library.example.com/v1", "Book", name, metadata={"labels": labels, "resourceVersion": "7"})


def rest_settings(home, api_port):
    """Makes the keys that rest.yaml needs, and says what to change in it."""
    make_certificates(home)
    (home / "jwks.json").write_text(json.dumps({"keys": [{"kty": "oct", "alg": "HS256", "k": encoded(KEY)}]}))
    return {"/etc/envoy/tls/tls.crt": f"{home}/hook.crt", "/etc/envoy/tls/tls.key": f"{home}/hook.key",
            "/etc/envoy/clients": str(home), "port_value: 8080": f"port_value: {api_port}"}


@pytest.fixture
def api():
    with ThreadingHTTPServer(("127.0.0.1", 0), Api) as server:
        server.objects, server.writes, server.events = {}, [], queue.Queue()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def start(api, envoy, tmp_path):
    """Starts the proxy with these flags and changes to Envoy's configuration, until the test ends."""
    settings = rest_settings(tmp_path, api.server_port)
    own_flags = [f"--ext-proc-upstream=http://127.0.0.1:{api.server_port}", f"--state={ROOT}/tests/e2e/proxy-state.yaml"]
    with ExitStack() as cleanup:
        def start_proxy(*flags, changes=None):
            proxy = Proxy(tmp_path, "rest", (changes or {}) | settings, *own_flags, *flags, envoy=envoy)
            cleanup.callback(proxy.close)
            proxy.tls.load_verify_locations(tmp_path / "ca.crt")
            proxy.headers["authorization"] = bearer("ann")
            return proxy

        yield start_proxy


@pytest.fixture
def rest(start):
    return start()


def present_certificate(proxy, home, subject, *signer):
    run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", *signer,
        "-subj", subject, "-keyout", "client.key", "-out", "client.crt", cwd=home)
    proxy.tls.load_cert_chain(home / "client.crt", home / "client.key")


def calls_in_flight(proxy):
    return proxy.admitd.metric("admitd_calls_in_flight")


def test_the_user_comes_from_a_verified_token_or_certificate(rest, api, envoy, tmp_path):
    assert "by ann in ops+system:authenticated" in rest.send(
        "POST", BOOKS, book("a", echo=""), authorization=bearer("ann", "ops")).headers["warning"]
    for headers, code in [({"authorization": bearer("ann", key=b"forged")}, 401), ({"impersonate_user": "root"}, 403),
                          ({"authorization": None, "x_remote_user": "ann", "x_forwarded_client_cert": 'Subject="CN=ann"'}, 401),
                          ({"authorization": bearer("ann", "blocked")}, 422)]:
        assert rest.send("POST", BOOKS, book("b"), **headers).code == code
    assert len(api.writes) == 1

    present_certificate(rest, tmp_path, "/O=devs/O=ops/CN=carol", *SIGNED)
    assert "by carol in devs+ops+" in rest.send("POST", BOOKS, book("c", echo=""), authorization=None).headers["warning"]
    assert ("does not send connection.peer_certificate_valid" in rest.admitd.log.read_text()) == envoy.oldest


@pytest.mark.parametrize("envoy", [NEWEST], ids=str, scope="module")
def test_a_certificate_that_envoy_takes_but_cannot_verify_is_nobody(start, api, tmp_path):
    rest = start(changes={"  trusted_ca:": "  trust_chain_verification: ACCEPT_UNTRUSTED\n                  trusted_ca:"})
    present_certificate(rest, tmp_path, "/O=system:masters/CN=eve")
    assert rest.send("POST", BOOKS, book("a"), authorization=None).code == 401
    assert api.writes == []
    assert "by ann in system:authenticated" in rest.send("POST", BOOKS, book("b", echo="")).headers["warning"]
    present_certificate(rest, tmp_path, "/CN=carol", *SIGNED)
    assert "by carol" in rest.send("POST", BOOKS, book("c", echo=""), authorization=None).headers["warning"]


def test_a_client_that_tries_to_resume_its_session_keeps_its_identity(rest, tmp_path):
    present_certificate(rest, tmp_path, "/CN=carol", *SIGNED)
    session = None
    for name in ("first", "second"):
        with closing(rest.connect()) as connection:
            plain = socket.create_connection(("127.0.0.1", rest.port), 70)
            connection.sock = rest.tls.wrap_socket(plain, server_hostname="127.0.0.1", session=session)
            connection.request("POST", BOOKS, json.dumps(book(name)))
            assert connection.getresponse().status == 200
            session = connection.sock.session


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


def test_admitd_applies_a_strategic_patch_to_a_built_in_kind_itself(rest, api):
    target = "/api/v1/namespaces/default/configmaps/c"
    api.objects[target] = manifest("v1", "ConfigMap", "c", "default", metadata={"resourceVersion": "7", "finalizers": ["a.io/a", "a.io/b"]})
    patch = {"metadata": {"finalizers": ["a.io/c"], "$deleteFromPrimitiveList/finalizers": ["a.io/a"]}}
    assert rest.send("PATCH", target, patch, "application/strategic-merge-patch+json", authorization=bearer("ann", "signers")).code == 200
    [(_, [replacement])] = api.writes
    assert replacement["value"]["metadata"]["finalizers"] == ["a.io/c", "a.io/b"]


def test_large_bodies_arrive_whole_whether_judged_or_passed(rest, api):
    large = book("large") | {"text": "".join(map(str, range(300_000)))}
    assert rest.send("POST", BOOKS, large).json() == large
    assert rest.send("GET", f"{BOOKS}/large").json() == large
    # No policy sees these.
    assert rest.send("POST", "/apis/authentication.k8s.io/v1/tokenreviews", large).json() == large
    assert rest.send_with_trailers(BOOKS, json.dumps(book("trailed")).encode()) == 200
    assert [body for _, body in api.writes] == [large, large, book("trailed")]


def test_a_watch_needs_no_call_slot_and_outlasts_the_idle_timeout(start, api):
    rest = start("--idle-timeout=1s")
    with closing(rest.connect()) as connection:
        connection.request("GET", f"{BOOKS}?watch=true")
        api.events.put(b"first\n")
        watch = connection.getresponse()
        assert watch.readline() == b"first\n"
        time.sleep(3)
        assert calls_in_flight(rest) == 0
        api.events.put(b"second\n")
        api.events.put(None)
        assert watch.read() == b"second\n"
    assert rest.send("POST", BOOKS, book("a")).code == 200


def test_a_stalled_upload_gives_its_call_slot_back(start, api):
    rest = start("--read-timeout=2s")
    with closing(rest.connect()) as connection:
        connection.request("POST", BOOKS, b"{", {"content-length": "100", "authorization": bearer("ann")})
        reply = connection.getresponse()
        assert (reply.status, json.load(reply)["message"]) == (408, "the request arrived too slowly (--read-timeout)")
    eventually(lambda: calls_in_flight(rest) == 0)
    assert api.writes == []


def test_a_write_past_envoys_buffer_is_too_large_unless_it_streams(start, api, envoy):
    rest = start(changes={"per_connection_buffer_limit_bytes: 4194304": "per_connection_buffer_limit_bytes: 32768"})
    body = json.dumps(book("a") | {"text": "x" * 60_000}).encode()
    for pause in (0, 0.5):
        # With the pause, admitd has answered the headers by the time that the buffer overflows.
        with closing(rest.connect()) as connection:
            connection.request("POST", BOOKS, None, {"content-length": str(len(body)), "authorization": bearer("ann")})
            time.sleep(pause)
            connection.send(body)
            reply = connection.getresponse()
            assert reply.status == (200 if envoy.duplex else 413), reply.read()
    assert len(api.writes) == (2 if envoy.duplex else 0)
    eventually(lambda: calls_in_flight(rest) == 0)


def test_a_body_of_unannounced_length_is_held_to_the_limit(rest, api):
    with closing(rest.connect()) as connection:
        connection.request("POST", BOOKS, iter([b" " * (3 << 20), b"{}"]), {"authorization": bearer("ann")})
        reply = connection.getresponse()
        assert (reply.status, json.load(reply)["message"]) == (413, "Request entity too large: limit is 3145728")
    assert api.writes == []
