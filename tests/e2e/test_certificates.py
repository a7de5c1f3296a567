"""Certificates that Kubernetes takes, on the listeners and in both clients. The peer is OpenSSL."""

import base64
import json
import ssl
import sys
import threading
from contextlib import closing, contextmanager
from http.client import HTTPSConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness import Admitd, binary, eventually, manifest, run, unique, webhook_configuration, write_list

P256, P521 = (["ec", "-pkeyopt", f"ec_paramgen_curve:{curve}"] for curve in ("P-256", "P-521"))
KINDS = {
    "usual": {},
    "version 1": {"version_1": True},
    "marked as an authority": {"is_ca": True},
    "P-521": {"key": P521, "digest": "sha512"},
    "P-256 with SHA-512": {"digest": "sha512"},
}


class Certificate:
    """With its key. One without an issuer is an authority."""

    def __init__(self, home, issuer=None, name="peer", key=P256, digest="sha256", version_1=False, is_ca=False):
        stem = home / unique("certificate")
        self.issuer, self.file, self.key = issuer, f"{stem}.crt", f"{stem}.key"
        options = ["-CA", issuer.file, "-CAkey", issuer.key] if issuer else []
        if version_1 and "x509v1" in run("openssl", "req", "-help", check=False).stderr:
            options += ["-x509v1"]
        if not version_1:
            options += ["-addext", f"basicConstraints=critical,CA:{'TRUE' if is_ca or not issuer else 'FALSE'}",
                        "-addext", "subjectAltName=IP:127.0.0.1"]
        run("openssl", "req", "-x509", "-config", "/dev/null", "-newkey", *key, f"-{digest}", "-nodes", "-days", 2,
            "-subj", f"/CN={name if issuer else stem.name}", "-keyout", self.key, "-out", self.file, *options)
        assert ("Version: 1" in run("openssl", "x509", "-text", "-in", self.file).stdout) == version_1


def issued(home, **kind):
    return Certificate(home, Certificate(home, key=kind.get("key", P256)), **kind)


def context(purpose, own, trusted):
    tls = ssl.SSLContext(purpose)
    # OpenSSL must not be the one that refuses a weak key.
    tls.set_ciphers("DEFAULT:@SECLEVEL=0")
    tls.load_cert_chain(own.file, own.key)
    if trusted:
        tls.verify_mode = ssl.CERT_REQUIRED
        tls.load_verify_locations(trusted.file)
    return tls


class Peer(BaseHTTPRequestHandler):
    """An empty cluster, and a webhook that allows all."""

    protocol_version = "HTTP/1.1"

    def do_GET(self):
        name = self.connection.getpeercert()["subject"][0][0][1]
        self.server.clients.append(name)
        empty = {"major": "1", "minor": "34", "gitVersion": "v1.34.3", "metadata": {"resourceVersion": "1"}, "items": []}
        self.answer(401 if name in self.server.revoked else 200, empty)

    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.answer(200, review | {"response": {"uid": review["request"]["uid"], "allowed": True}})

    def answer(self, code, document):
        body = b"" if "watch=true" in self.path else json.dumps(document).encode()
        self.send_response(code)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


@contextmanager
def peer(own, client_authority=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Peer) as server:
        server.clients, server.revoked, server.url = [], [], f"https://127.0.0.1:{server.server_port}"
        server.socket = context(ssl.PROTOCOL_TLS_SERVER, own, client_authority).wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield server
        finally:
            server.shutdown()


def kubeconfig(home, server, authority, user):
    path = home / unique("kubeconfig")
    path.write_text(json.dumps({
        "current-context": "c", "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
        "clusters": [{"name": "c", "cluster": {"server": server.url, "certificate-authority": authority.file}}],
        "users": [{"name": "u", "user": user}]}))
    return f"--kubeconfig={path}"


def snapshot(home, served, shown):
    with peer(served, shown.issuer) as server:
        flag = kubeconfig(home, server, served.issuer, {"client-certificate": shown.file, "client-key": shown.key})
        return run(binary(), "snapshot", flag, "--only-admission-plugins=NamespaceLifecycle", check=False)


def webhook_denial(home, serve, served, authority):
    with peer(served) as server, open(authority.file, "rb") as bundle:
        address = {"url": server.url, "caBundle": base64.b64encode(bundle.read()).decode()}
        state = write_list(home / "state.json", [webhook_configuration("Validating", "hook", clientConfig=address)])
        return serve(f"--state={state}").review(manifest("v1", "ConfigMap", "c", "default"))["message"]


def admits(admitd, authority, shown, version):
    tls = context(ssl.PROTOCOL_TLS_CLIENT, shown, authority)
    tls.check_hostname, tls.maximum_version = False, version
    with closing(HTTPSConnection(admitd.address, context=tls, timeout=60)) as connection:
        try:
            connection.request("GET", "/")
            return bool(connection.getresponse().status)
        except (ssl.SSLError, ConnectionError):
            return False


@pytest.mark.parametrize("kind", KINDS)
def test_the_cluster_client_shows_and_takes(kind, tmp_path):
    # A server's certificate needs a name, which version 1 cannot hold.
    done = snapshot(tmp_path, issued(tmp_path, **KINDS[kind] | {"version_1": False}), issued(tmp_path, **KINDS[kind]))
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "version 1"])
def test_the_webhook_client_takes_from_its_own_authority_only(kind, tmp_path, serve):
    served = issued(tmp_path, **KINDS[kind])
    assert webhook_denial(tmp_path, serve, served, served.issuer) == ""
    assert "UnknownIssuer" in webhook_denial(tmp_path, serve, served, Certificate(tmp_path))


@pytest.mark.parametrize("kind", KINDS)
def test_a_listener_shows_and_takes_from_its_own_authority_only(kind, tmp_path):
    own, client, stranger = (issued(tmp_path, **KINDS[kind]) for _ in range(3))
    flags = [f"--tls-cert-file={own.file}", f"--tls-private-key-file={own.key}", f"--client-ca-file={client.issuer.file}"]
    with closing(Admitd(tmp_path, *flags)) as admitd:
        eventually(lambda: admitd.process.poll() is not None or "ready" in admitd.log.read_text())
        for version in (ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3):
            assert admits(admitd, own.issuer, client, version), admitd.log.read_text()
            assert not admits(admitd, own.issuer, stranger, version)


def test_a_short_rsa_key_is_refused_for_what_it_is(tmp_path, serve):
    weak = issued(tmp_path, key=["rsa:1024"])
    assert "has an RSA key of 1024 bits" in webhook_denial(tmp_path, serve, weak, weak.issuer)
    assert "has an RSA key of 1024 bits" in webhook_denial(tmp_path, serve, Certificate(tmp_path, weak.issuer), weak.issuer)
    assert "client-key: the private key is not RSA of 2048 bits or more" in snapshot(tmp_path, issued(tmp_path), weak).stderr


def test_a_plugins_new_certificate_replaces_a_rejected_one_on_every_connection(tmp_path, serve):
    served, authority, output = issued(tmp_path), Certificate(tmp_path), tmp_path / "credential.json"

    def issue(name):
        shown = Certificate(tmp_path, authority, name)
        with open(shown.file) as certificate, open(shown.key) as key:
            output.write_text(json.dumps({"status": {"clientCertificateData": certificate.read(), "clientKeyData": key.read()}}))

    issue("first")
    with peer(served, authority) as server:
        plugin = {"apiVersion": "client.authentication.k8s.io/v1", "command": sys.executable,
                  "args": ["-c", f"print(open({str(output)!r}).read())"]}
        serve(kubeconfig(tmp_path, server, served.issuer, {"exec": plugin}), "--only-admission-plugins=NamespaceLifecycle")
        issue("second")
        server.revoked.append("first")
        eventually(lambda: server.clients[-4:] == ["second"] * 4, seconds=30)
