"""Writes the first inputs of each fuzz target, from the recordings: fuzz_seeds.py FOLDER"""

import base64
import gzip
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

CONFORMANCE = Path(__file__).resolve().parents[1] / "tests/conformance"


def seeds() -> Iterator[tuple[str, str | bytes]]:
    for path in CONFORMANCE.glob("cases/*.json"):
        text = path.read_text()
        for source in re.findall(r'xpression":("(?:[^"\\]|\\.)*")', text):
            yield "cel", json.loads(source)
        for case in json.loads(text)["cases"]:
            before = json.dumps(case["request"].get("object"))
            yield "patches", f"{before}\n{json.dumps(case['expect'].get('object'))}"
            for reply in (reply for replies in case.get("hooks", {}).values() for reply in replies):
                yield "patches", f"{before}\n{json.dumps(reply.get('patch'))}"
    for case in json.loads((CONFORMANCE / "objects/prepared.json").read_text())["cases"]:
        yield "documents", json.dumps(case["prepared"])
        yield "protobuf", base64.b64decode(case.get("protobuf", ""))
    for path in CONFORMANCE.glob("scenarios/*.yaml"):
        yield "documents", path.read_text()[:2000].rpartition("\n")[0]
    for path in CONFORMANCE.parent.glob("validation/samples/*.jsonl.gz"):
        for case in map(json.loads, gzip.decompress(path.read_bytes()).splitlines()[1:]):
            objects = [json.dumps(case.get(name), separators=(",", ":")) for name in ("object", "old")]
            yield "validation", "\n".join([f"{path.name[:4]} {case.get('subresource', '')}", *objects])
    yield from (("quantities", pair) for pair in ("1.5Gi 100m", "-1e3 9Ei", "0.1n 12345678901234567890k"))
    yield from (("paths", path) for path in ("/api/v1/namespaces/a/pods/b/proxy/c/", "/apis/a.io/v1/b/c%3Ad/scale", "a=b+c&d=%41"))


if __name__ == "__main__":
    for number, (target, seed) in enumerate(sorted(set(seeds()), key=repr)):
        folder = Path(sys.argv[1], target)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"seed-{number}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
