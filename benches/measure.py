"""What the benchmarks share: the benchmark Pod, load generators, and a process's CPU time and memory."""

import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import grpc
from google.protobuf import json_format

from harness import ROOT, Admitd, run, unique, write_list
from replay import SERVICE, attributes_of, judge

REVIEW, ECHO = f"/{SERVICE}/Review", "/admitd.echo.v1.EchoService/Echo"
IN_FLIGHT, CONNECTIONS = 32, 4
RECORDING = json.loads((ROOT / "tests/conformance/cases/policy-benchmark.json").read_text())
ALLOWED_POD = RECORDING["cases"][0]
WITH_POLICIES = RECORDING["state"]
WITHOUT_POLICIES = [obj for obj in WITH_POLICIES if "AdmissionPolicy" not in obj["kind"]]


def cpu_seconds(process: subprocess.Popen) -> float:
    """Of all its threads, past and present. The number is Linux's id of the process's CPU clock."""
    return time.clock_gettime(~process.pid << 3 | 2)


def microseconds_a_call(process: subprocess.Popen, load: Callable[[int], object], calls: int) -> float:
    before = cpu_seconds(process)
    load(calls)
    return (cpu_seconds(process) - before) / calls * 1e6


def in_turns(rounds: int, measures: Sequence[Callable[[], float]]) -> list[float]:
    """The median of each. They take turns, so that a machine whose speed drifts treats them alike."""
    return list(map(statistics.median, zip(*([measure() for measure in measures] for _ in range(rounds)), strict=True)))


def mebibytes(process: subprocess.Popen, field: str = "VmRSS") -> float:
    """Resident memory, or with VmHWM its peak."""
    return int(re.findall(rf"{field}:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[0]) / 1024


@contextmanager
def serving(state: list[dict], *flags: str, env: dict[str, str] | None = None, program: str = "") -> Iterator[Admitd]:
    """admitd with metrics on, and with its state in `state.json` beside its log."""
    with tempfile.TemporaryDirectory() as home:
        file = write_list(Path(home) / "state.json", state)
        with closing(Admitd(Path(home), "--echo", "--state", file, *flags, env=env, program=program)) as admitd:
            admitd.wait_for("/readyz")
            yield admitd


class Server(Protocol):
    """admitd, or the Go peer."""

    address: str
    process: subprocess.Popen
    log: Path
    channel: grpc.Channel

    def message_types(self, rpc: str) -> tuple[Any, Any]: ...


@dataclass
class Load:
    """One request, to be sent again and again, and its right answer."""

    server: Server
    rpc: str
    request: bytes
    reply: bytes

    @classmethod
    def of(cls, server: Server, case: dict = ALLOWED_POD, rpc: str = REVIEW) -> "Load":
        """The answer is held to the case's recorded one, or without one must allow."""
        sent, _ = server.message_types("Review")
        request = json_format.ParseDict({"attributes": attributes_of(case["request"])}, sent()).SerializeToString()
        load = cls(server, rpc, request, b"")
        load.reply = load.call()
        if fault := load.fault(case, load.reply):
            sys.exit(f"wrong answer: {fault!s:.1000}")
        return load

    def call(self) -> bytes:
        stub: Any = self.server.channel.unary_unary(self.rpc)
        return stub(self.request, timeout=60)

    def fault(self, case: dict, reply: bytes) -> object:
        if self.rpc == ECHO:
            return len(reply) != len(self.request)
        decision = json_format.MessageToDict(self.server.message_types("Review")[1].FromString(reply))["decision"]
        return judge(case, decision, {}) if "expect" in case else not decision.get("allowed") and decision

    def file(self, content: bytes) -> Path:
        path = self.server.log.with_name(unique("request"))
        path.write_bytes(content)
        return path

    def h2load(self, *options: str) -> str:
        body = self.file(b"\0" + len(self.request).to_bytes(4, "big") + self.request)
        return run("h2load", *options, f"-d{body}", "-Hcontent-type: application/grpc", "-Hte: trailers",
                   f"http://{self.server.address}{self.rpc}").stdout

    def saturate(self, calls: int, in_flight: int = IN_FLIGHT, connections: int = CONNECTIONS) -> float:
        """Calls a second. Every answer must have the right one's length, which no refusal has."""
        report = self.h2load(f"-n{calls}", f"-c{connections}", f"-m{in_flight // connections}")
        if f"{calls} succeeded" not in report or f"({calls * (5 + len(self.reply))}) data" not in report:
            sys.exit(f"wrong answers:\n{report}")
        return float(re.findall(r"([\d.]+) req/s", report)[0])

    def cost(self, calls: int) -> float:
        """The server's CPU time a call in microseconds, transport included."""
        return microseconds_a_call(self.server.process, self.saturate, calls)

    def ghz(self, *options: str) -> dict[str, Any]:
        """ghz's report."""
        return ghz("--insecure", f"--call={self.rpc[1:]}", f"--binary-file={self.file(self.request)}", *options, self.server.address)


def ghz(*options: str) -> dict[str, Any]:
    return json.loads(run("ghz", "--format=json", *options).stdout)


def latency(report: dict[str, Any], percentage: int) -> float:
    """In milliseconds, of a ghz run in which every call succeeded."""
    if set(report["statusCodeDistribution"]) != {"OK"}:
        sys.exit(f"calls failed: {report['errorDistribution']}")
    return next(entry["latency"] for entry in report["latencyDistribution"] if entry["percentage"] == percentage) / 1e6


def p99_at(load: Load, rate: int) -> float:
    return latency(load.ghz(f"--rps={rate}", f"--concurrency={IN_FLIGHT}", f"--total={2 * rate}"), 99)


class Targets:
    """Prints each figure beside its target. `exit` fails if any was missed."""

    def __init__(self) -> None:
        self.missed = False
        print("\n| figure | measured | target | |\n|---|---|---|---|")

    def add(self, figure: str, measured: str, target: str, met: bool) -> None:
        self.missed |= not met
        print(f"| {figure} | {measured} | {target} | {'met' if met else 'MISSED'} |", flush=True)

    def exit(self) -> None:
        sys.exit(int(self.missed))
