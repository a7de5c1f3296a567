#!/usr/bin/env python3
"""Records what a real kube-apiserver says of the cases in rules.yaml, in the form that mutants.py replays.

rules.py OUT.jsonl.gz [--count N] [--seed N]
"""

import argparse
import copy
import gzip
import json
import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "conformance"))
import yaml
from mutants import Mutator, answer

from cluster import ApiServer, Etcd, stop
from record import plain_flags, slim

DRY_RUN = {"fieldValidation": "Strict", "dryRun": "All"}


def ask(server: ApiServer, name: str, obj: dict, old: dict | None = None) -> dict:
    reply = server.call("PUT" if old else "POST", server.path(obj, named=bool(old)), obj, params=DRY_RUN)
    return {"name": name, "object": obj, "expect": answer(reply)} | ({"old": old} if old else {})


def definition(only_property: dict) -> dict:
    root = {"type": "object", "properties": {"all": only_property}}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": root}}
    return {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "costs.example.com"},
            "spec": {"group": "example.com", "scope": "Cluster", "names": {"kind": "Cost", "plural": "costs"}, "versions": [version]}}


def cost_case(server: ApiServer, schema: dict, expression: str) -> dict:
    """The shortest list of a series that is refused. The series grows so slowly that the message has every digit of the cost."""
    def at(step: int) -> dict:
        items = schema | {"x-kubernetes-validations": [{"rule": expression}]}
        return ask(server, f"rule {expression}", definition({"type": "array", "maxItems": round(1.25**step), "items": items}))

    passing, refused = -1, 75
    while refused - passing > 1:
        middle = (passing + refused) // 2
        if at(middle)["expect"]["allowed"]:
            passing = middle
        else:
            refused = middle
    return at(refused)


def policy(expression: str) -> dict:
    rule = {"operations": ["CREATE"], "apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"]}
    return {"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingAdmissionPolicy", "metadata": {"name": "one"},
            "spec": {"matchConstraints": {"resourceRules": [rule]}, "validations": [{"expression": expression}]}}


def wait_until(holds: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 60
    while not holds():
        if time.monotonic() > deadline:
            raise TimeoutError("the server did not take up a CRD")
        time.sleep(0.2)


def store_outdated(server: ApiServer, crd: dict, obj: dict) -> dict:
    """Stores an object that `crd` refuses, and returns the stored CRD."""
    loose = copy.deepcopy(crd)
    loose["spec"]["versions"][0].pop("selectableFields", None)
    loose["spec"]["versions"][0]["schema"] = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    server.call("POST", server.path(loose, named=False), loose).raise_for_status()
    wait_until(lambda: server.call("POST", server.path(obj, named=False), obj).ok)
    wait_until(lambda: server.call("PUT", server.path(crd), server.call("GET", server.path(crd)).json() | {"spec": crd["spec"]}).ok)
    wait_until(lambda: server.call("POST", server.path(obj, named=False), obj, params=DRY_RUN).status_code == 422)
    return slim(server.call("GET", server.path(crd)).json())


def updates(server: ApiServer, objects: list[dict], count: int, rng: random.Random) -> Iterator[dict]:
    mutator = Mutator(server, rng, renames=True)
    stored = [slim(server.call("GET", server.path(obj)).json()) for obj in objects]
    for _ in range(count):
        old = rng.choice(stored)
        obj = copy.deepcopy(old)
        edit = mutator.edit(obj)
        if obj["metadata"].get("name") == old["metadata"]["name"]:
            yield ask(server, f"outdated {obj['kind']}: {edit}", obj, old)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--count", type=int, default=150, help="the number of edits of outdated objects")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    given = yaml.safe_load((HERE / "rules.yaml").read_text())
    seeds = list(yaml.safe_load_all((HERE / "seeds/custom.yaml").read_text()))
    crds = {seed["spec"]["names"]["kind"]: seed for seed in seeds if seed["kind"] == "CustomResourceDefinition"}
    with tempfile.TemporaryDirectory() as home, ExitStack() as cleanup:
        etcd = Etcd(Path(home))
        cleanup.callback(stop, etcd.process)
        server = ApiServer(Path(home), etcd, plain_flags())
        cleanup.callback(stop, server.process)
        state = [store_outdated(server, crds[obj["kind"]], obj) for obj in given["outdated"]]
        cases = [cost_case(server, given["schema"], expression) for expression in given["expressions"]]
        cases += [ask(server, f"policy {expression}", policy(expression)) for expression in given["policyExpressions"]]
        cases += [ask(server, f"property {json.dumps(schema)}", definition(schema)) for schema in given["properties"]]
        cases += updates(server, given["outdated"], args.count, random.Random(args.seed))
        head = {"version": server.call("GET", "/version").json()["gitVersion"], "state": state}
    lines = [head, *(case for case in cases if case["expect"].get("code", 422) in (400, 422))]
    args.out.write_bytes(gzip.compress("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines).encode(), mtime=0))
    print(f"{len(lines) - 1} cases")


if __name__ == "__main__":
    main()
