"""A real Prometheus scrapes admitd, loads the alerts and runs the dashboard's queries."""

import json
import re

import requests
import yaml

from cluster import free_port
from harness import ROOT, binary, eventually, listening, manifest, pod, run, webhook_configuration, write_list
from hooks import Hooks

MONITORING = ROOT / "deploy/monitoring"


def test_every_query_finds_what_admitd_exports(cluster, serve, tmp_path):
    hooks, port = Hooks(tmp_path), free_port()
    hooks.start({"broken": [{"httpStatus": 500}]})
    state = write_list(tmp_path / "state.json", [hooks.fill(webhook_configuration("Validating", "broken", failurePolicy="Ignore"))])
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]}
    candidate = write_list(tmp_path / "candidate.json", [
        manifest("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "never", spec={
            "matchConstraints": {"resourceRules": [rule]}, "validations": [{"expression": "false"}]}),
        manifest("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding", "never", spec={
            "policyName": "never", "validationActions": ["Deny"]})])
    admin = f"127.0.0.1:{free_port()}"
    admitd = serve("--kubeconfig", cluster.kubeconfig(), f"--state={ROOT}/examples/state", f"--state={state}",
                   f"--shadow-state={candidate}", f"--decision-log={tmp_path}/log", "--ext-proc=kubernetes",
                   f"--store={tmp_path}/store.db", f"--admin-listen={admin}", "--charge-quota")
    quota = manifest("v1", "ResourceQuota", "maps", "default", spec={"hard": {"configmaps": 5}})
    run(binary(), "state", "apply", f"--server={admin}", "-", input=json.dumps(quota))
    assert admitd.review(manifest("v1", "ConfigMap", "c", "default"))["allowed"]
    # The candidate loads after the live state.
    eventually(lambda: admitd.review(manifest("v1", "ConfigMap", "c", "shop"))["allowed"]
               and admitd.metric("admitd_shadow_decisions_total", result="would_deny"))
    foreign = yaml.safe_load((ROOT / "examples/manifests/pod.yaml").read_text().replace("registry.example.com", "other"))
    assert not admitd.review(foreign)["allowed"] and not admitd.review(pod("absent"))["allowed"]

    (tmp_path / "prometheus.json").write_text(json.dumps({
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"}, "rule_files": [str(MONITORING / "alerts.yaml")],
        "scrape_configs": [{"job_name": "admitd", "static_configs": [{"targets": [admitd.metrics_address]}]}]}))
    command = ["prometheus", "--config.file=prometheus.json", f"--web.listen-address=127.0.0.1:{port}"]
    with listening(port, *command, cwd=tmp_path), requests.Session() as http:
        http.trust_env = False

        def ask(path, **params):
            reply = http.get(f"http://127.0.0.1:{port}/api/v1/{path}", params=params, timeout=30)
            assert reply.ok, reply.text
            return reply.json()["data"]

        eventually(lambda: http.get(f"http://127.0.0.1:{port}/-/ready").ok)
        for panel in json.loads((MONITORING / "dashboard.json").read_text())["panels"]:
            query = panel["targets"][0]["expr"].replace("$job", "admitd").replace("$__rate_interval", "1m")
            eventually(lambda query=query: ask("query", query=query)["result"])

        exported = set(ask("label/__name__/values"))
        for file in ("dashboard.json", "alerts.yaml"):
            named = set(re.findall(r"\b(?:admitd|apiserver)_\w+", (MONITORING / file).read_text()))
            assert named and named <= exported
        watched = (MONITORING / "dashboard.json").read_text() + (MONITORING / "alerts.yaml").read_text()
        assert not [name for name in exported if re.fullmatch(r"admitd_\w+_staleness_seconds", name) and name not in watched]

        def rules():
            return ask("rules")["groups"][0]["rules"]

        eventually(lambda: all(rule["health"] == "ok" for rule in rules()))
        (tmp_path / "state.json").write_text("{")
        eventually(lambda: any(rule["name"] == "AdmitdStateRefused" and rule["state"] == "firing" for rule in rules()))
