"""The example gateways, built as their README says."""

import json

import pytest
import requests
import yaml

from cluster import free_port, stop
from harness import ROOT, build_go, listening, run

GATEWAYS = ROOT / "examples/gateways"


def build(language, home):
    folder = GATEWAYS / language
    if language == "go":
        run("go", "generate", cwd=folder)
        return [build_go(folder, home)]
    if language == "python":
        run(folder / "generate")
        return ["python3", folder / "gateway.py"]
    run("npm", "ci", cwd=folder)
    run("npm", "run", "build", cwd=folder)
    return ["node", folder / "gateway.js"]


@pytest.mark.parametrize("language", ["go", "python", "node"])
def test_a_gateway_stores_only_what_is_admitted(language, serve, tmp_path):
    admitd, port, store = serve(f"--state={ROOT}/examples/state"), free_port(), tmp_path / "store"
    store.mkdir()
    good, large = (yaml.safe_load((ROOT / f"examples/manifests/{name}.yaml").read_text()) for name in ("pod", "pod-too-large"))

    def post(obj, namespace="shop"):
        with requests.Session() as http:
            http.trust_env = False
            reply = http.post(f"http://127.0.0.1:{port}/namespaces/{namespace}", json=obj, headers={"X-Remote-User": "ann"})
            return reply.status_code, reply.json()

    with listening(port, *build(language, tmp_path), port, admitd.address, store):
        code, answer = post(good)
        stored = store / answer["file"]
        assert code == 201 and json.loads(stored.read_text())["spec"]["imagePullSecrets"] == [{"name": "registry-credentials"}]
        for obj, namespace, code, message in [
            (large, "shop", 403, "maximum cpu usage per Container is 2"),
            (good | {"metadata": {"name": "a"}}, "absent", 404, 'namespaces "absent" not found'),
            (good | {"metadata": {"generateName": "a-"}}, "shop", 422, "metadata.name is required"),
            (good | {"spec": 1}, "shop", 400, "object.spec"),
        ]:
            got, answer = post(obj, namespace)
            assert got == code and message in answer["message"]
        stop(admitd.process)
        assert post(good) == (503, {"message": "admission gave no decision"})
    assert list(store.iterdir()) == [stored]
