"""How recordings are stored.

cases/NAME.json is the oldest release's, whole. 1.N/NAME.json has the state of that release's run, and only those
cases that differ from the release before; `gone` names the ones that it no longer has. No file means no difference.
"""

import json
import re
from pathlib import Path

from releases import RELEASES

# What differs between two runs of one server.
ARBITRARY = re.compile(r'[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z|"resourceVersion": "\d+"'
                       r'|kube-api-access-\w{5}\b|127\.0\.0\.1:\d+|"(clusterIP|nodePort|healthCheckNodePort)": [^,}]+'
                       r'|"clusterIPs": [^]]+')


def release_of(recording: dict) -> str:
    return re.findall(r"v(1\.\d+)\.", recording["recordedFrom"])[0]


def path_of(cases: Path, name: str, release: str) -> Path:
    return (cases if release == RELEASES[0] else cases.parent / release) / f"{name}.json"


def write(path: Path, recording: dict) -> None:
    """One object or case a line, so that grep and diff work."""
    def show(value: object) -> str:
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return "[\n" + ",\n".join(json.dumps(item, separators=(",", ":")) for item in value) + "\n]"
        return json.dumps(value)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("{\n" + ",\n".join(f'"{k}": {show(v)}' for k, v in recording.items()) + "\n}\n")


def parts(cases: Path, name: str, releases: list[str]) -> list[dict]:
    """What holds for the last of these releases: each one's recording, less the cases that a later one replaces."""
    found: list[dict] = []
    for path in filter(Path.exists, (path_of(cases, name, release) for release in releases)):
        recording = json.loads(path.read_text())
        replaced = {case["name"] for case in recording["cases"]} | set(recording.get("gone", []))
        for earlier in found:
            earlier["cases"] = [case for case in earlier["cases"] if case["name"] not in replaced]
        found.append(recording)
    return [recording for recording in found if recording["cases"]]


def essence(recording: dict, case: dict) -> str:
    return ARBITRARY.sub("*", json.dumps([recording.get("flags", []), recording.get("admissionConfig"), case], sort_keys=True))


def store(cases: Path, name: str, recording: dict) -> None:
    release = release_of(recording)
    earlier = parts(cases, name, [other for other in RELEASES if other < release])
    before = {case["name"]: essence(part, case) for part in earlier for case in part["cases"]}
    changed = [case for case in recording["cases"] if before.get(case["name"]) != essence(recording, case)]
    if changed and not all(case["request"].get("dryRun") or case["request"]["operation"] == "CONNECT"
                           for case in recording["cases"]):
        changed = recording["cases"]  # a case may depend on what the ones before it left behind
    gone = sorted(before.keys() - {case["name"] for case in recording["cases"]})
    path = path_of(cases, name, release)
    if changed or gone:
        write(path, recording | ({} if changed else {"state": []}) | {"cases": changed} | ({"gone": gone} if gone else {}))
    else:
        path.unlink(missing_ok=True)


def retire(cases: Path, name: str, release: str) -> None:
    """Notes that a scenario is not for this release."""
    store(cases, name, {"recordedFrom": f"kube-apiserver v{release}.x", "cases": []})
