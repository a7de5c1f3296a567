"""One webhook on controller-runtime gets the same decisions behind admitd as behind kube-apiserver."""

import json
import shutil

from cluster import free_port
from harness import ROOT, build_go, eventually, listening, pod, webhook_configuration
from hooks import Hooks
from record import warnings_of
from replay import canonical, number_token_volumes


def essence(obj):
    metadata = {key: obj["metadata"].get(key) for key in ("labels", "annotations")}
    return canonical(number_token_volumes({"metadata": metadata, "spec": obj["spec"]}, None))


def test_the_decisions_are_the_same(cluster, create, serve, tmp_path):
    namespace, port, hooks = cluster.namespace(), free_port(), Hooks(tmp_path)
    hooks.host = f"127.0.0.1:{port}"
    for ending in ("crt", "key"):
        shutil.copy(tmp_path / f"hook.{ending}", tmp_path / f"tls.{ending}")

    def labelled(obj, **labels):
        return obj | {"metadata": obj["metadata"] | {"labels": labels}}

    def real(operation, new, old):
        method = {"CREATE": "POST", "UPDATE": "PUT", "DELETE": "DELETE"}[operation]
        return cluster.call(method, cluster.path(old or new, named=bool(old)), new, params={"dryRun": "All"})

    new = pod(namespace)
    kept = cluster.create(labelled(pod(namespace, "kept"), team="a", keep="true"))
    cases = [("CREATE", new, None, True), ("CREATE", labelled(new, inject="true"), None, True),
             ("CREATE", labelled(new, crash="true"), None, False),
             ("CREATE", pod(namespace, containers=[{"name": "app", "image": "app:latest"}]), None, False),
             ("UPDATE", labelled(kept, team="a"), kept, True), ("UPDATE", labelled(kept, team="b"), kept, False),
             ("DELETE", None, kept, False)]
    with listening(port, build_go(ROOT / "tests/e2e/webhook", tmp_path), f"-port={port}", f"-cert-dir={tmp_path}"):
        selector = {"matchLabels": {"kubernetes.io/metadata.name": namespace}}
        for phase, route in (("Mutating", "mutate"), ("Validating", "validate")):
            create(hooks.fill(webhook_configuration(phase, route, "pods", namespaceSelector=selector)))
        eventually(lambda: "author" in (reply := real("CREATE", new, None)).text and warnings_of(reply))
        admitd = serve("--kubeconfig", cluster.kubeconfig())
        for operation, obj, old, allowed in cases:
            reply, decision = real(operation, obj, old), admitd.review(obj, operation, oldObject=old, dryRun=True)
            assert (decision["allowed"], reply.ok, decision.get("warnings", [])) == (allowed, allowed, warnings_of(reply))
            if allowed:
                assert essence(decision["object"]) == essence(reply.json())
            else:
                status = decision["status"] | {"details": json.loads(decision["status"].get("details", "null"))}
                for field in ("code", "reason", "message", "details"):
                    assert status.get(field) == reply.json().get(field)
