"""A Helm release on a test cluster. That has no kubelet, controllers or Pod network, so this module plays their parts."""

import base64
import json
import re
import select
import socket
import socketserver
import subprocess
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import requests
import yaml

from cluster import free_port
from harness import ROOT, Cluster, binary, eventually, listening, manifest, run, unique

CHART = ROOT / "deploy/helm/admitd"
RESTRICTED = {"pod-security.kubernetes.io/enforce": "restricted"}
# Reserved for documentation. Nothing dials it: the API server only names it to the PodNetwork.
POD_ADDRESS = "192.0.2.1"


class PodNetwork(socketserver.ThreadingUnixStreamServer):
    """The API server's egress proxy. It leads a Pod's ports to those of loopback in `ports`, and refuses all else."""

    daemon_threads = True

    def __init__(self, home: Path):
        super().__init__(str(home / "pods.sock"), Tunnel)
        self.ports: dict[int, int] = {}
        connection = {"proxyProtocol": "HTTPConnect", "transport": {"uds": {"udsName": self.server_address}}}
        (home / "egress.json").write_text(json.dumps({
            "apiVersion": "apiserver.k8s.io/v1beta1", "kind": "EgressSelectorConfiguration",
            "egressSelections": [{"name": "cluster", "connection": connection}]}))
        self.flag = f"--egress-selector-config-file={home}/egress.json"
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Tunnel(socketserver.StreamRequestHandler):
    def handle(self):
        port = self.server.ports.get(int(self.rfile.readline().split()[1].rpartition(b":")[2]))
        while self.rfile.readline().strip():
            pass
        with suppress(OSError):
            if not port:
                self.wfile.write(b"HTTP/1.1 503 Firewall\r\n\r\n")
                return
            with socket.create_connection(("127.0.0.1", port)) as pod:
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
                other_end = {pod: self.request, self.request: pod}
                while data := (source := select.select(other_end, [], [])[0][0]).recv(65536):
                    other_end[source].sendall(data)


class Release:
    def __init__(self, cluster: Cluster, network: PodNetwork, home: Path):
        self.cluster, self.network, self.home = cluster, network, home
        self.namespace = cluster.namespace(**RESTRICTED)
        # Each hook's last output, by its Job's name.
        self.logs: dict[str, str] = {}
        # Called before a hook's Pod runs, with the Job's name.
        self.before_hook = lambda name: None

    def helm(self, *arguments: object, runs_jobs: bool = True, check: bool = True) -> subprocess.CompletedProcess[str]:
        command = ["helm", f"--kubeconfig={self.cluster.kubeconfig()}", "-n", self.namespace, *map(str, arguments)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as helm, ExitStack() as cleanup:
            cleanup.callback(helm.kill)
            while True:
                with suppress(subprocess.TimeoutExpired):
                    output = helm.communicate(timeout=0.2)[0]
                    break
                for job in self.items("/apis/batch/v1", "jobs") if runs_jobs else []:
                    if not job["status"] and "deletionTimestamp" not in job["metadata"]:
                        self.run_job(job)
        assert not (check and helm.returncode), f"{output}\n{self.logs}"
        return subprocess.CompletedProcess(command, helm.returncode, output)

    def install(self, values: dict, *flags: str, chart: Path = CHART, **options: bool) -> subprocess.CompletedProcess[str]:
        """Installs or upgrades."""
        (self.home / "values.json").write_text(json.dumps(values))
        return self.helm("upgrade", "--install", "admitd", chart, "-f", self.home / "values.json", *flags, **options)

    def items(self, group: str, resource: str) -> list[dict]:
        return self.cluster.must("GET", f"{group}/namespaces/{self.namespace}/{resource}")["items"]

    def get(self, api_version: str, kind: str, name: str = "admitd") -> dict | None:
        reply = self.cluster.call("GET", self.cluster.path(manifest(api_version, kind, name, self.namespace)))
        return reply.json() if reply.ok else None

    def webhook(self, phase: str) -> dict | None:
        found = self.get("admissionregistration.k8s.io/v1", f"{phase}WebhookConfiguration", f"admitd.{self.namespace}")
        return found and found["webhooks"][0]

    def write_files(self, kind: str, name: str, folder: Path) -> None:
        folder.mkdir(parents=True)
        for file, text in (self.get("v1", kind, name) or {"data": {}})["data"].items():
            (folder / file).write_bytes(base64.b64decode(text) if kind == "Secret" else text.encode())

    def command(self, workload: dict, ports: dict[int, int]) -> list[str]:
        """A Pod's command, with its files, its account's permissions, and ports of loopback, which are added to `ports`."""
        spec, home = workload["spec"]["template"]["spec"], self.home / unique("pod")
        self.cluster.must("POST", f"/api/v1/namespaces/{self.namespace}/pods",
                          manifest("v1", "Pod", "p", spec=spec), params={"dryRun": "All"})
        volumes = {volume["name"]: volume for volume in spec.get("volumes", [])}
        for mount in spec["containers"][0].get("volumeMounts", []):
            volume = volumes[mount["name"]]
            source = ("Secret", volume["secret"]["secretName"]) if "secret" in volume else ("ConfigMap", volume["configMap"]["name"])
            self.write_files(*source, home / mount["mountPath"].lstrip("/"))

        def on_loopback(found: re.Match) -> str:
            return f"=127.0.0.1:{ports.setdefault(int(found[1]), free_port())}"

        flags = [re.sub(r"=:(\d+)", on_loopback, flag).replace("=/etc/", f"={home}/etc/") for flag in spec["containers"][0]["args"]]
        if "serviceAccountName" in spec:
            kubeconfig = self.cluster.kubeconfig(self.cluster.token(self.namespace, spec["serviceAccountName"]))
            flags = [*(flag for flag in flags if flag != "--in-cluster"), f"--kubeconfig={kubeconfig}"]
        if "serve" in flags and not any(flag.startswith("--listen") for flag in flags):
            flags.append(f"--listen=127.0.0.1:{free_port()}")
        return [binary(), *flags]

    def run_job(self, job: dict) -> None:
        name = job["metadata"]["name"]
        self.before_hook(name)
        done = run(*self.command(job, {}), check=False)
        self.logs[name] = done.stdout + done.stderr
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        conditions, status = (["FailureTarget", "Failed"], {"failed": 1}) if done.returncode else (
            ["SuccessCriteriaMet", "Complete"], {"succeeded": 1, "completionTime": now})
        status |= {"startTime": now, "conditions": [{"type": condition, "status": "True"} for condition in conditions]}
        self.cluster.patch(job | {"apiVersion": "batch/v1", "kind": "Job"}, {"status": status}, "status")

    @contextmanager
    def replica(self) -> Iterator[dict[int, int]]:
        """Runs one Pod of the Deployment as the Service's endpoint. Gives where on loopback each of its ports is."""
        deployment, ports = self.get("apps/v1", "Deployment"), {}
        named = {port["name"]: port["containerPort"] for port in deployment["spec"]["template"]["spec"]["containers"][0]["ports"]}
        command = self.command(deployment, ports)
        targets = [{"name": port["name"], "port": named[port["targetPort"]]} for port in self.get("v1", "Service")["spec"]["ports"]]
        endpoints = manifest("discovery.k8s.io/v1", "EndpointSlice", unique("admitd"), self.namespace, addressType="IPv4", ports=targets,
                             metadata={"labels": {"kubernetes.io/service-name": "admitd"}}, endpoints=[{"addresses": [POD_ADDRESS]}])
        with listening(ports[named["metrics"]], *command), requests.Session() as http:
            http.trust_env = False
            eventually(lambda: http.get(f"http://127.0.0.1:{ports[named['metrics']]}/readyz").ok)
            assert 'reason="forbidden"' not in http.get(f"http://127.0.0.1:{ports[named['metrics']]}/metrics").text
            self.network.ports = ports
            self.cluster.create(endpoints)
            try:
                yield ports
            finally:
                self.cluster.delete(endpoints)


def render(values: dict) -> dict[tuple[str, str], dict]:
    """What `helm template` gives, by kind and name."""
    text = run("helm", "template", "admitd", CHART, "-n", "tools", "-f", "-", input=json.dumps(values)).stdout
    return {(obj["kind"], obj["metadata"]["name"]): obj for obj in yaml.safe_load_all(text) if obj}
