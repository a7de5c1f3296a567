"""The image in $DIST, unpacked and run as its own user, in a network that has only loopback. tools/package runs this."""

import json
import os
import shutil
import socket
import socketserver
import ssl
import subprocess
import sys
import tempfile
import threading
import unittest
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

DIST = Path(os.environ["DIST"])
HOST = "guard.admitd.test"
CONFIG_MAP = json.dumps({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}})
IS_REAL_ROOT = "IN_USER_NAMESPACE" not in os.environ


class NameServer(socketserver.BaseRequestHandler):
    """Knows one name, and only its IPv4 address."""

    def handle(self):
        query, connection = self.request
        question = query[12:query.index(b"\0", 12) + 5]
        name = b"".join(bytes([len(label)]) + label.encode() for label in HOST.split(".")) + b"\0"
        is_known = question == name + b"\0\1\0\1"
        answer = b"\xc0\x0c\0\1\0\1\0\0\0\0\0\4" + socket.inet_aton("127.0.0.1") if is_known else b""
        head = query[:2] + b"\x81\x80\0\1\0" + bytes([is_known]) + b"\0\0\0\0"
        connection.sendto(head + question + answer, self.client_address)


class Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        review["response"] = {"uid": review.pop("request")["uid"], "allowed": True, "warnings": ["the webhook was reached"]}
        body = json.dumps(review).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Image(unittest.TestCase):
    def setUp(self):
        home = tempfile.TemporaryDirectory()
        self.addCleanup(home.cleanup)
        self.home = Path(home.name)
        subprocess.run(["tar", "-xf", *DIST.glob("*.oci.tar"), "-C", self.home], check=True)
        (listed,) = json.loads((self.home / "index.json").read_text())["manifests"]
        tag = listed["annotations"]["org.opencontainers.image.ref.name"]
        self.config = self.blob(self.blob(listed)["config"])["config"]
        self.files = self.home / "files"
        rootless = [] if IS_REAL_ROOT else ["--rootless"]
        subprocess.run(["umoci", "--log=warn", "raw", "unpack", *rootless, "--image", f"{self.home}:{tag}", self.files], check=True)
        # Every container runtime supplies these, and a static binary's random numbers come from them.
        (self.files / "dev").mkdir()
        for device in ("dev/random", "dev/urandom"):
            (self.files / device).touch()
            subprocess.run(["mount", "--bind", f"/{device}", self.files / device], check=True)
            self.addCleanup(subprocess.run, ["umount", self.files / device], check=True)

    def blob(self, descriptor):
        return json.loads((self.home / "blobs" / descriptor["digest"].replace(":", "/")).read_text())

    def run_image(self, *arguments):
        """What it prints, with a ConfigMap for standard input."""
        user, group = self.config["User"].split(":")
        if IS_REAL_ROOT:
            enter = [shutil.which("chroot"), f"--userspec=+{user}:+{group}", self.files]
        else:
            enter = [shutil.which("unshare"), f"--map-user={user}", f"--map-group={group}", f"--root={self.files}"]
        command = [*enter, *self.config["Entrypoint"], *(arguments or self.config["Cmd"])]
        env = dict(entry.split("=", 1) for entry in self.config["Env"])
        return subprocess.run(command, env=env, input=CONFIG_MAP, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                              text=True, timeout=120, check=False).stdout

    def serve(self, server):
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        threading.Thread(target=server.serve_forever).start()

    def test_it_runs_and_is_not_root(self):
        self.assertIn("Usage: admitd", self.run_image())
        (self.files / "secret.json").touch(mode=0)
        self.assertIn("Permission denied", self.run_image("check", "/secret.json"))

    def test_it_knows_time_zones(self):
        hours = [f'timestamp("2026-{month}-01T12:00:00Z").getHours("Europe/Berlin")' for month in ("01", "07")]
        self.assertRegex(self.run_image("eval", f"{hours[0]} * 100 + {hours[1]}", "-"), r"\b1314\n")

    def test_it_finds_a_webhook_by_dns_and_trusts_the_images_authorities(self):
        def issue(name, *options):
            subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", f"/CN={name}", *options,
                            "-keyout", f"{name}.key", "-out", f"{name}.crt"], cwd=self.home, check=True, capture_output=True)

        issue("ca")
        issue("hook", "-CA", "ca.crt", "-CAkey", "ca.key", "-addext", f"subjectAltName=DNS:{HOST}",
              "-addext", "basicConstraints=CA:FALSE")
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.home / "hook.crt", self.home / "hook.key")
        webhook = HTTPServer(("127.0.0.1", 443), Webhook)
        webhook.socket = tls.wrap_socket(webhook.socket, server_side=True)
        self.serve(webhook)
        self.serve(socketserver.UDPServer(("127.0.0.2", 53), NameServer))
        # A container runtime writes this file.
        (self.files / "etc/resolv.conf").write_text("nameserver 127.0.0.2\n")
        (self.files / "state.json").write_text(json.dumps({
            "apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration", "metadata": {"name": "g"},
            "webhooks": [{"name": HOST, "admissionReviewVersions": ["v1"], "sideEffects": "None",
                          "clientConfig": {"url": f"https://{HOST}/"},
                          "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["*"], "resources": ["*"]}]}]}))

        bundle = self.files / "etc/ssl/certs/ca-certificates.crt"
        public = ssl.create_default_context(cafile=bundle).get_ca_certs()
        self.assertIn("ISRG Root X1", str([authority["subject"] for authority in public]))
        self.assertRegex(self.run_image("check", "--state=/state.json", "-"), "failed calling webhook.*certificate")
        bundle.write_text(bundle.read_text() + (self.home / "ca.crt").read_text())
        self.assertIn("the webhook was reached", self.run_image("check", "--state=/state.json", "-"))


if __name__ == "__main__":
    if "IN_OWN_NETWORK" not in os.environ:
        as_root = [] if os.geteuid() == 0 else ["--map-root-user", "env", "IN_USER_NAMESPACE=1"]
        os.execvp("unshare", ["unshare", "--net", "--mount", *as_root, "env", "IN_OWN_NETWORK=1", sys.executable, *sys.argv])
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    unittest.main()
