"""Replicas that share a real etcd."""

import json
import random
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from itertools import count

import grpc
import pytest

from cluster import free_port
from harness import binary, eventually, manifest, run
from replicas import ORDER_DEFINITION, Etcd, Replica, order, tenant

STALENESS = "admitd_store_staleness_seconds"


@pytest.fixture
def keep():
    """Closes something when the test ends."""
    with ExitStack() as cleanup:
        yield lambda it: cleanup.enter_context(closing(it))


@pytest.fixture
def etcd(tmp_path, keep):
    return keep(Etcd(tmp_path, "--unsafe-no-fsync"))


@pytest.fixture
def replica(tmp_path, keep):
    yield lambda *flags: keep(Replica(tmp_path, *flags))
    for log in tmp_path.glob("admitd-*.log"):
        print(log.read_text())


def refusal(*flags):
    ended = run(binary(), "serve", "--listen=127.0.0.1:0", *flags, check=False)
    assert ended.returncode == 2
    return ended.stderr


def test_200_racing_creates_on_two_replicas_admit_exactly_50(etcd, replica):
    replicas = [replica(etcd.store), replica(etcd.store)]
    revision = replicas[0].apply([ORDER_DEFINITION, *tenant("acme", 50)])

    def place(number, shift=0):
        return replicas[(number + shift) % 2].review(order("acme", f"o{number}"), minRevision=revision)

    with ThreadPoolExecutor(200) as pool:
        decisions = list(pool.map(place, range(200)))
    admitted = [number for number, decision in enumerate(decisions) if decision["allowed"]]
    assert len(admitted) == 50
    assert all("exceeded quota: plan" in decision["message"] for decision in decisions if not decision["allowed"])

    # The other replica knows a retry, and can undo it and the first try.
    retry = place(admitted[0], shift=1)
    assert retry["allowed"] and "charges" not in retry
    for decision in (retry, decisions[admitted[0]]):
        assert not place(200)["allowed"]
        replicas[1].admin("Undo", receipt=decision["receipt"])
    assert place(200)["allowed"]
    eventually(lambda: [it.orders_used("acme") for it in replicas] == [50, 50])

    replicas[1].admin("Recount", namespace="acme", objects=[json.dumps(order("acme", f"r{n}")) for n in range(49)])
    assert [place(201)["allowed"], place(202)["allowed"]] == [True, False]


def test_a_gateway_reads_its_own_write_on_any_replica(etcd, replica):
    writer, reader = replica(etcd.store), replica(etcd.store)
    for name in (f"t{number}" for number in range(30)):
        revision = writer.apply(tenant(name, 1))
        assert reader.review(manifest("v1", "ConfigMap", "c", name), minRevision=revision)["allowed"]
    revision = writer.apply(delete=tenant("t1", 1)[:1])
    assert not reader.review(manifest("v1", "ConfigMap", "c", "t1"), minRevision=revision)["allowed"]
    assert (len(reader.stored("ResourceQuota", "t1")), len(reader.stored("ResourceQuota"))) == (0, 29)


def test_a_large_batch_is_one_transaction_or_none(etcd, replica):
    admitd = replica(etcd.store)
    for prefix in "ab":
        admitd.apply([manifest("v1", "ConfigMap", f"{prefix}{number}") for number in range(3000)])
    too_many = [manifest("v1", "ConfigMap", f"c{number}") for number in range(4200)]
    too_large = [manifest("v1", "ConfigMap", f"d{number}", data={"text": "x" * 900_000}) for number in range(3)]
    for batch in (too_many, too_large):
        with pytest.raises(grpc.RpcError, match="send smaller batches"):
            admitd.apply(batch)
    assert replica(etcd.store).metric("admitd_store_objects") == 6000


def test_kill_9_loses_nothing_acknowledged_and_leaves_no_half_batch(etcd, replica):
    admitd = replica(etcd.store)
    admitd.apply([ORDER_DEFINITION, *tenant("acme", 1_000_000)])
    applied, tried, numbers = set(), [], count()

    def keep_applying():
        with suppress(grpc.RpcError):
            for name in (f"t{number}" for number in numbers):
                admitd.apply([manifest("v1", "ConfigMap", f"part{part}", name) for part in range(70)])
                applied.add(name)

    def keep_charging():
        with suppress(grpc.RpcError):
            while True:
                tried.append(f"o{len(tried)}")
                assert admitd.review(order("acme", tried[-1]))["allowed"]

    for _ in range(4):
        before = len(applied)
        with ThreadPoolExecutor() as pool:
            workers = [pool.submit(keep_applying), pool.submit(keep_charging)]
            eventually(lambda before=before: len(applied) > before)
            time.sleep(random.uniform(0, 0.1))
            admitd.process.kill()
            [worker.result() for worker in workers]
        admitd = replica(etcd.store)
        parts = admitd.stored("ConfigMap")
        tenants = {part["metadata"]["namespace"] for part in parts}
        assert len(parts) == 70 * len(tenants) and tenants >= applied
        assert admitd.review(order("acme", tried[-1]))["allowed"]
        eventually(lambda admitd=admitd: admitd.orders_used("acme") == len(tried))


@pytest.mark.parametrize("fault", ["killed", "frozen"])
def test_without_etcd_it_decides_from_its_cache_and_refuses_charges(tmp_path, keep, replica, fault):
    etcd = keep(Etcd(tmp_path))
    admitd = replica(etcd.store)
    admitd.apply([ORDER_DEFINITION, *tenant("acme", 5)])
    assert admitd.metric(STALENESS) == 0
    etcd.process.send_signal(signal.SIGKILL if fault == "killed" else signal.SIGSTOP)

    decision = admitd.review(order("acme", "a"))
    assert not decision["allowed"] and "failed to charge quota" in decision["message"]
    eventually(lambda: admitd.metric(STALENESS) > 0)
    assert admitd.is_ready() and admitd.review(manifest("v1", "ConfigMap", "c", "acme"))["allowed"]
    assert admitd.metric("admitd_store_charges_total", result="failed") == 1
    with pytest.raises(grpc.RpcError, match="UNAVAILABLE"):
        admitd.apply(tenant("new", 1))

    if fault == "killed":
        etcd.start()
    else:
        etcd.process.send_signal(signal.SIGCONT)
    eventually(lambda: admitd.metric(STALENESS) == 0)
    assert admitd.review(order("acme", "a"))["allowed"]
    eventually(lambda: admitd.orders_used("acme") == 1)


def test_it_catches_up_after_a_compaction(tmp_path, keep, replica):
    etcd = keep(Etcd(tmp_path))
    behind = replica(etcd.store)
    behind.apply([ORDER_DEFINITION, *tenant("old", 1)])
    etcd.close()
    port = free_port()
    etcd.start(port)
    # The first member that it names is down.
    other = replica(f"--store=etcd://127.0.0.1:{etcd.port},127.0.0.1:{port}/admitd")
    other.apply(delete=tenant("old", 1)[:1])
    revision = other.apply(tenant("new", 1))
    etcd.ctl("compact", revision)
    other.close()
    etcd.close()
    etcd.start()

    assert behind.review(order("new", "a"), minRevision=revision)["allowed"]
    assert behind.review(order("old", "a"))["status"]["code"] == 404
    assert behind.metric("admitd_store_loads_total") == 2


def test_it_follows_an_etcd_that_is_restored_to_an_earlier_state(tmp_path, keep, replica):
    etcd = keep(Etcd(tmp_path))
    admitd = replica(etcd.store)
    admitd.apply(tenant("early", 1))
    etcd.close()
    shutil.copytree(etcd.home, tmp_path / "copy")
    etcd.start()
    eventually(lambda: admitd.metric(STALENESS) == 0 and admitd.metric("admitd_store_loads_total"))
    admitd.apply(tenant("late", 1))
    etcd.close()
    etcd.home = tmp_path / "copy"
    etcd.start()
    eventually(lambda: [it["metadata"]["name"] for it in admitd.stored("Namespace")] == ["early"])


def test_a_newer_or_corrupt_store_stops_the_start_and_is_left_untouched(etcd, replica):
    running = replica(etcd.store)
    running.apply([ORDER_DEFINITION, *tenant("acme", 5), *tenant("other", 5)])
    etcd.ctl("put", "/admitd/state/accounts/other", "{")
    assert [running.review(order(name, "a"))["allowed"] for name in ("other", "acme")] == [False, True]
    running.admin("Recount", namespace="other")
    assert running.review(order("other", "a"))["allowed"]

    for key, value, cause in [("objects///Namespace/acme", "{", "it is corrupt: state/objects///Namespace/acme"),
                              ("format", "2", "it has format 2, from a newer admitd")]:
        etcd.ctl("put", f"/admitd/state/{key}", value)
        before = etcd.ctl("get", "", "--prefix", "-wjson").stdout
        assert cause in refusal(etcd.store)
        assert etcd.ctl("get", "", "--prefix", "-wjson").stdout == before
    # A replica that runs already writes no more.
    assert "failed to charge quota" in running.review(order("acme", "b"))["message"]
    eventually(lambda: running.metric(STALENESS) > 0)


def test_tls_and_a_password(tmp_path, keep, replica):
    def certificate(name, *options):
        run("openssl", "req", "-x509", "-newkey=ec", "-pkeyopt=ec_paramgen_curve:P-256", "-nodes", f"-subj=/CN={name}",
            f"-keyout={name}.key", f"-out={name}.crt", *options, cwd=tmp_path)
        return tmp_path / f"{name}.crt", tmp_path / f"{name}.key"

    ca, _ = certificate("ca")
    crt, key = certificate("leaf", "-CA=ca.crt", "-CAkey=ca.key", "-addext=subjectAltName=IP:127.0.0.1",
                           "-addext=basicConstraints=CA:FALSE")
    etcd = keep(Etcd(tmp_path, f"--cert-file={crt}", f"--key-file={key}", f"--trusted-ca-file={ca}", "--client-cert-auth",
                     "--bcrypt-cost=4", scheme="https", client_flags=[f"--cacert={ca}", f"--cert={crt}", f"--key={key}"]))
    for command in ["user add root:root", "user grant-role root root", "user add admitd:hunter2", "role add admitd",
                    "role grant-permission admitd --prefix readwrite /admitd/", "user grant-role admitd admitd", "auth enable"]:
        etcd.ctl(*command.split())
    password = tmp_path / "password"
    flags = [etcd.store, f"--etcd-cafile={ca}", f"--etcd-certfile={crt}", f"--etcd-keyfile={key}",
             "--etcd-user=admitd", f"--etcd-password-file={password}"]
    password.write_text("wrong\n")
    assert "authentication failed" in refusal(*flags)

    password.write_text("hunter2\n")
    admitd = replica(*flags)
    admitd.apply([ORDER_DEFINITION, *tenant("acme", 2)])
    # A new password ends the old tokens.
    password.write_text("hunter3\n")
    run("etcdctl", f"--endpoints={etcd.url}", *etcd.client_flags, "--user=root:root", "user", "passwd", "admitd",
        "--interactive=false", input="hunter3\n")
    assert admitd.review(order("acme", "a"), minRevision=admitd.apply(tenant("later", 1)))["allowed"]
    assert "hunter" not in admitd.log.read_text()
