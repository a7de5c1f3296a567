#!/usr/bin/env python3
"""Records what a real kube-apiserver makes of objects, with no admission plugin but two taps.

objects/normalized.json: objects generated from the schema table, and what enters admission.
objects/prepared.json: the writes of objects/writes.yaml, what validators see, and Go's protobuf.
A later release gets objects/1.N/, with the cases that the release before answers otherwise.
"""

import argparse
import base64
import json
import random
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from cluster import ApiServer, Etcd, release_on_path, stop
from hooks import Hooks
from record import for_release, must, plain_flags, slim, tap
from recordings import ARBITRARY, write
from releases import RELEASES, whole_table

HERE = Path(__file__).resolve().parent
# For each scalar shape: its zero, then other values.
SCALARS: dict[str, list[Any]] = {
    "bool": [False, True], "int32": [0, 7, -1], "int64": [0, 9007199254740993, -1], "float64": [0, 1.5, 2.0],
    "string": ["", "x", "y"], "bytes": ["", "YQ==", "YQ\n==", "YR=="], "raw": [{}, {"a": [1]}],
    "quantity": ["0", "0.00012", 1.5, "1024Mi", "+1e3"], "int-or-string": [0, "", "http", 8],
    "time": [None,  "2020-01-02T03:04:05.678+01:30"],
    "micro-time": [None,  "2020-01-02T03:04:05.678000-02:00"],
    "schema-or-bool": [False, True, {"type": ""}], "schema-or-schemas": [{}, [{"title": ""}]],
    "schema-or-strings": [{}, ["a"]],
}
# Values on which other defaults depend.
WORDS = {
    "type": ["RollingUpdate", "OnDelete", "Container", "ClusterIP", "NodePort", "LoadBalancer", "ExternalName"],
    "sessionAffinity": ["None", "ClientIP"], "kind": ["User", "Group", "ServiceAccount"],
    "allocationMode": ["ExactCount", "All"], "restartPolicy": ["Always"],
    "image": ["a", "a:latest", "a:1", "A", "a.b:80/c", "a__b/c", "a___b", "A/b", "a@sha256:" + "0" * 64,
              "a:latest@sha256:" + "0" * 64, "a:latest@sha256:0", "0" * 64, "[::1]:80/a", "a_b.c/d", "a" * 247, "a" * 248, "a.io/" + "a" * 255],
}


@dataclass
class Generator:
    """Makes objects with every struct present, whose scalars are `absent`, `null`, `zero`, `set` or `random`."""

    structs: dict[str, list[tuple[str, str]]]
    style: str
    dice: random.Random

    def value(self, name: str, shape: str, within: tuple[str, ...]) -> Any:
        shape = "{}quantity" if shape == "resources" else shape.lstrip("*")
        count = self.dice.choice([0, 1, 1, 2]) if self.style == "random" else 1
        if shape.startswith("[]"):
            return [self.value(name, shape[2:], within) for _ in range(count)]
        if shape.startswith("{}"):
            keys = self.dice.sample(["cpu", "memory", "hugepages-2Mi", "a.io/b"], count)
            return {key: self.value(name, shape[2:], within) for key in keys}
        if shape in self.structs:
            return self.struct(shape, within)
        zero, *others = SCALARS[shape]
        if self.style in ("set", "random"):
            words = WORDS.get(name, []) if shape == "string" else []
            return self.dice.choice(others + words * 3 + ([zero, None] if self.style == "random" else []))
        return zero if self.style == "zero" else None

    def struct(self, name: str, within: tuple[str, ...]) -> dict:
        # Types that every kind repeats are spelled out once.
        repeated = {"core.v1.PodSpec": "core.v1.Pod", "meta.v1.ObjectMeta": "core.v1.ConfigMap"}
        if name in within or (self.style != "random" and name in repeated and within[0] != repeated[name]):
            return {}
        fields = [(field, shape) for field, shape in self.structs[name] if self.wants(field, shape)]
        return {field: self.value(field, shape, (*within, name)) for field, shape in fields}

    def wants(self, field: str, shape: str) -> bool:
        if self.style == "random":
            return field != "managedFields" and (field == "spec" or self.dice.random() < 0.6)
        return field != "managedFields" and (self.style != "absent" or shape.lstrip("*[]{}") in self.structs)


def read_table() -> tuple[list[list[str]], dict[str, list[tuple[str, str]]]]:
    table = whole_table("schema", [release for release in RELEASES if release <= release_on_path()])
    resources = [head.split() for head in table if head.startswith("resource ")]
    rows = ([line.split() for line in block.splitlines()] for head, block in table.items() if head.startswith("struct "))
    return resources, {first[1]: [(row[0], row[2]) for row in fields] for first, *fields in rows}


class Taps:
    def __init__(self, home: Path, cleanup: ExitStack, flags: list[str]):
        self.hooks, etcd = Hooks(home), Etcd(home)
        cleanup.callback(stop, etcd.process)
        self.server = ApiServer(home, etcd, [*plain_flags(), *flags])
        cleanup.callback(stop, self.server.process)
        for kind, name in (("Mutating", "admit"), ("Validating", "validate")):
            configuration: Any = self.hooks.fill(tap(kind + "WebhookConfiguration", name))
            must(self.server.call("POST", self.server.path(configuration, named=False), configuration))
        time.sleep(2)

    def normalized(self, seeds: int) -> Iterator[dict]:
        resources, structs = read_table()
        for _, version, resource, scope, _, kind, shape in resources:
            # Webhooks are not asked about admission's own configuration; writes.yaml covers it.
            if "/" in resource or version.startswith("admissionregistration"):
                continue
            root = f"/apis/{version}" if "/" in version else f"/api/{version}"
            namespace = {"namespace": "default"} if scope == "namespaced" else {}
            styles = ["empty", "absent", "null", "zero", "set", *["random"] * seeds]
            for seed, style in enumerate(styles):
                generator = Generator(structs, style, random.Random(f"{kind}{seed}"))
                obj = {} if style == "empty" else generator.struct(shape, ())
                own = {k: v for k, v in obj.get("metadata", {}).items() if k in ("labels", "annotations", "finalizers")}
                obj |= {"apiVersion": version, "kind": kind, "metadata": own | namespace | {"name": "x"}}
                self.hooks.start({"admit": [{"allowed": False}]})
                reply = self.server.call("POST", f"{root}{'/namespaces/default' if namespace else ''}/{resource}", obj)
                if seen := self.hooks.seen("admit"):
                    yield {"name": f"{version} {kind} {style}", "submitted": obj, "object": slim(seen[0]["object"])}
                elif reply.status_code not in (404, 405):
                    print(f"{kind} {style}: not recorded: {reply.text[:200]}")

    def prepared(self, writes: list[dict]) -> Iterator[dict]:
        for entry in writes:
            obj, server = entry["create"], self.server
            self.hooks.start({})
            created = must(server.call("POST", server.path(obj, named=False), obj))
            path, name = server.path(created), f"{obj['kind']} {created['metadata']['name']}"
            yield {"name": name, "submitted": obj, **self.views(created), **self.encodings(path)}
            for index, change in enumerate(entry.get("then", [])):
                subresource = change.get("subresource", "")
                change = {k: v for k, v in change.items() if k != "subresource"}
                self.hooks.start({})
                method, content_type = "PATCH", "application/merge-patch+json"
                if subresource == "finalize":
                    method, content_type, change = "PUT", "application/json", created | change
                stored = must(server.call(method, f"{path}/{subresource}".rstrip("/"), change, content_type))
                yield {"name": f"{name}, change {index}", "subresource": subresource, **self.views(stored)}

    def views(self, reply: dict) -> dict:
        if not self.hooks.seen("admit"):
            return {"prepared": slim(reply)}
        admitted, validated = self.hooks.seen("admit")[-1], self.hooks.seen("validate")[-1]
        return {"object": slim(admitted["object"]), "oldObject": slim(admitted["oldObject"]),
                "prepared": slim(validated["object"])}

    def encodings(self, path: str) -> dict:
        """The stored object in both encodings, unless a controller has changed it between the reads."""
        before = self.server.call("GET", path)
        encoded = self.server.call("GET", path, headers={"Accept": "application/vnd.kubernetes.protobuf"})
        if not encoded.ok or before.text != self.server.call("GET", path).text:
            return {}
        return {"stored": before.json(), "protobuf": base64.b64encode(encoded.content).decode()}


def store(name: str, recording: dict) -> None:
    def path(release: str) -> Path:
        return HERE / "objects" / ("" if release == RELEASES[0] else release) / f"{name}.json"

    def essence(case: dict) -> str:
        return ARBITRARY.sub("*", json.dumps({key: value for key, value in case.items() if key != "protobuf"}, sort_keys=True))

    earlier = {case["name"]: essence(case) for release in RELEASES if release < release_on_path()
               for case in json.loads(path(release).read_text())["cases"]}
    changed = [case for case in recording["cases"] if earlier.get(case["name"]) != essence(case)]
    write(path(release_on_path()), recording | {"cases": changed})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--random", type=int, default=0, help="also record this many random objects of each kind")
    parser.add_argument("--flag", action="append", default=[], help="a flag for kube-apiserver")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, ExitStack() as cleanup:
        taps = Taps(Path(home), cleanup, options.flag)
        store("normalized", {"cases": list(taps.normalized(options.random))})
        writes = for_release(yaml.safe_load((HERE / "objects/writes.yaml").read_text()), release_on_path())
        state = [entry["create"] for entry in writes if entry["create"]["kind"] == "CustomResourceDefinition"]
        store("prepared", {"state": state, "cases": list(taps.prepared(writes))})


if __name__ == "__main__":
    main()
