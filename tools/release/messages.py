#!/usr/bin/env python3
"""Asks the kube-apiserver on PATH for the two tables that validation's messages need. Run it after the schema table is written.

deprecated.txt has the warning for each deprecated API version. layouts.txt has the fields of kube-apiserver's internal
structs, in their order, since some errors print such a struct or a diff of two.
"""

import json
import re
import sys
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests/conformance"))
import tables
from cluster import ApiServer

SAMPLES = {"bool": True, "int32": 1, "int64": 1, "quantity": "1", "int-or-string": 1, "resources": {"cpu": "1"}}
RENAMED_BOOLEANS = {"DiscoveryCHAPAuth": "chapAuthDiscovery", "SessionCHAPAuth": "chapAuthSession"}
Structs = dict[str, dict[str, str]]


def deprecated(api: ApiServer) -> str:
    lines = []
    for line in tables.served(api).splitlines():
        version, resource = line.split()
        reply = api.call("GET", f"/{'apis' if '/' in version else 'api'}/{version}/{resource}", params={"limit": "1"})
        lines += [f"{line}\n {text}\n" for text in re.findall(r'299 - "(.*? is deprecated in .*?)"', reply.headers.get("Warning", ""))]
    return "".join(lines)


def sample(structs: Structs, shape: str, name: str = "") -> Any:
    """A value with every field set. A string is its field's name, which tells what Go calls that field."""
    if shape.startswith("[]"):
        return [sample(structs, shape[2:], name)]
    if shape.startswith(("{}", "meta.")):
        return {}
    if shape in structs:
        return {field: sample(structs, of, field) for field, of in structs[shape].items()}
    return SAMPLES.get(shape, name)


def learn(structs: Structs, shape: str, printed: Any, layouts: dict[str, str]) -> None:
    shape = shape.removeprefix("[]")
    printed = printed[0] if isinstance(printed, list) and printed else printed
    if shape not in structs or shape.startswith("meta.") or not isinstance(printed, dict):
        return
    fields, words = {field.lower(): field for field in structs[shape]}, []
    for go, value in printed.items():
        text = value[0] if isinstance(value, list) and value else value
        field = fields.get(go.lower()) or RENAMED_BOOLEANS.get(go) or (text if isinstance(text, str) and text in structs[shape] else "")
        if go[0].isupper():  # metadata is printed in line, under its own names
            words.append(go if field.lower() in ("", go.lower()) else f"{go}={field}")
        if field:
            learn(structs, structs[shape][field], value, layouts)
    layouts.setdefault(shape, " ".join(words))


def cause(api: ApiServer, stored: dict, change: dict, field: str) -> str:
    """The message about a field, when an object is stored and then changed."""
    created = api.call("POST", api.path(stored, named=False), stored).json()
    for key, value in change.items():
        created[key] = created[key] | value
    causes = api.call("PUT", api.path(stored), created).json()["details"]["causes"]
    return next(str(cause["message"]) for cause in reversed(causes) if cause.get("field") == field)


def layouts(api: ApiServer, structs: Structs) -> str:
    def named(version: str, kind: str, **rest: Any) -> dict:
        return {"apiVersion": version, "kind": kind, "metadata": {"name": "probe"}, **rest}

    def value_in(message: str) -> Any:
        return json.JSONDecoder().raw_decode(message, message.index("{"))[0]

    found: dict[str, str] = {}
    pod = {"restartPolicy": "Never", "containers": [{"name": "a", "image": "a"}]}
    job = named("batch/v1", "Job", spec={"template": {"spec": pod}})
    full = {"spec": sample(structs, "core.v1.PodSpec") | {"os": None}}
    learn(structs, "core.v1.PodTemplateSpec", value_in(cause(api, job, {"spec": {"template": full}}, "spec.template")), found)

    size = {"capacity": {"storage": "1"}, "accessModes": ["ReadWriteOnce"]}
    volume = named("v1", "PersistentVolume", spec=size | {"nfs": {"server": "a", "path": "/a"}})
    diff = cause(api, volume, {"spec": sample(structs, "core.v1.PersistentVolumeSpec")}, "spec.persistentvolumesource")
    learn(structs, "core.v1.PersistentVolumeSpec", json.loads("".join(re.findall(r"^[ +](.*)", diff, re.MULTILINE))), found)

    binding = named("rbac.authorization.k8s.io/v1", "RoleBinding", roleRef={"kind": "Role", "name": "a"})
    learn(structs, "rbac.v1.RoleRef", value_in(cause(api, binding, {"roleRef": {"name": "b"}}, "roleRef")), found)

    service = named("v1", "Service", spec={"ports": [{"port": 1}]})
    repeated = {"spec": {"ports": [{"port": 1}, {"port": 1}]}}
    learn(structs, "core.v1.ServicePort", value_in(cause(api, service, repeated, "spec.ports[1]")), found)
    return "".join(f"{name}\n {words}\n" for name, words in sorted(found.items()))


def main() -> None:
    with tables.server("--runtime-config=api/all=true", "--feature-gates=AllAlpha=true,AllBeta=true") as api:
        version = api.call("GET", "/version").json()["gitVersion"].removeprefix("v")
        release = version.rpartition(".")[0]
        schema = tables.whole_table("schema", [other for other in tables.RELEASES if other <= release])
        structs = {head.split()[1]: {line.split()[0]: line.split()[2].removeprefix("*") for line in block.splitlines()[1:]}
                   for head, block in schema.items() if head.startswith("struct ")}
        tables.store(version, "deprecated", deprecated(api))
        tables.store(version, "layouts", layouts(api, structs))


if __name__ == "__main__":
    main()
