"""The table of the roles and bindings that kube-apiserver creates for itself."""

from collections.abc import Iterator
from typing import Any

MARK = "kubernetes.io/bootstrapping"
RULE_FIELDS = ("verbs", "apiGroups", "resources", "resourceNames", "nonResourceURLs")


def identity(metadata: dict[str, Any]) -> str:
    return "/".join(metadata[key] for key in ("namespace", "name") if key in metadata)


def pairs(labels: dict[str, str]) -> str:
    return " ".join(f"{key}={value}" for key, value in sorted(labels.items()))


def lines(obj: dict[str, Any]) -> Iterator[str]:
    yield f"{obj['kind']} {identity(obj['metadata'])}"
    if labels := {key: value for key, value in obj["metadata"]["labels"].items() if key != MARK}:
        yield f" labels {pairs(labels)}"
    if "aggregationRule" in obj:
        # Its rules are a controller's work, which admitd does itself.
        for selector in obj["aggregationRule"]["clusterRoleSelectors"]:
            yield f" selects {pairs(selector['matchLabels'])}"
        return
    for rule in obj.get("rules") or []:
        yield " rule " + " ".join(f"{field}={','.join(rule[field])}" for field in RULE_FIELDS if field in rule)
    if "roleRef" in obj:
        yield f" of {obj['roleRef']['kind']} {obj['roleRef']['name']}"
    for subject in obj.get("subjects") or []:
        yield f" to {subject['kind']} {identity(subject)}"


def table(objects: list[dict[str, Any]]) -> str:
    bootstrapped = [obj for obj in objects if MARK in obj["metadata"].get("labels", {})]
    bootstrapped.sort(key=lambda obj: (obj["kind"], identity(obj["metadata"])))
    return "".join(f"{line}\n" for obj in bootstrapped for line in lines(obj))
