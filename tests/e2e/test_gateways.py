"""The orders example: one API in Go, Python and Node, behind Envoy and behind nginx, started as the docs say."""

import os
import re
import shutil
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import requests
import yaml

from cluster import free_port, stop
from harness import ROOT, binary, build_go, listening, run, write_list
from hooks import make_certificates
from proxy import NEWEST
from test_docs import check_output, steps_of

GATEWAYS = ROOT / "examples/gateways"
LANGUAGES, PROXIES = ["go", "python", "node"], ["envoy", "nginx"]
PAGE = (ROOT / "docs/gateway.md").read_text()
SECTIONS = [pytest.param(section, id=section.split("\n")[0]) for section in PAGE.split("\n## ") if "```console" in section]


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """The command of each language's gateway, which is built when it is first asked for."""
    built = {}

    def build(language):
        folder = GATEWAYS / language
        if language == "go":
            run("go", "generate", cwd=folder)
            return [build_go(folder, tmp_path_factory.mktemp("go"))]
        if language == "python":
            run(folder / "generate")
            return [sys.executable, folder / "gateway.py"]
        run("npm", "ci", cwd=folder)
        run("npm", "run", "build", cwd=folder)
        return ["node", folder / "gateway.js"]

    return lambda language: built.get(language) or built.setdefault(language, build(language))


def with_ports(text, ports):
    return re.sub(r"\b(" + "|".join(map(str, ports)) + r")\b", lambda found: str(ports[int(found[1])]), text)


@pytest.fixture
def ports(tmp_path):
    """Free ports for those of the example, with a copy of it that uses them."""
    ports = {port: free_port() for port in (8080, 8081, 50051, 50052)}
    copy = shutil.copytree(GATEWAYS, tmp_path / "examples/gateways", ignore=shutil.ignore_patterns("node", "go"))
    for file in (copy / "envoy/envoy.yaml", copy / "nginx/nginx.conf"):
        text = file.read_text().replace("/usr/lib/nginx/modules", os.environ["NGINX_MODULES"])
        # Workers would outlive a master that is killed.
        file.write_text(with_ports(text, ports).replace("daemon off;", "daemon off; master_process off;"))
    return ports


class Shop:
    """The orders API on its port, with a way to add a tenant that suits what serves it."""

    def __init__(self, kind, ports, home):
        self.kind, self.ports, self.home, self.admitd = kind, ports, home, None

    def send(self, method, path, body=None, **headers):
        with requests.Session() as http:
            http.trust_env = False
            return http.request(method, f"http://127.0.0.1:{self.ports[8080]}/v1/tenants/{path}", json=body, headers=headers, timeout=90)

    def order(self, tenant, name, quantity=1, **more):
        return self.send("POST", f"{tenant}/orders", {"id": name, "item": "tea", "quantity": quantity} | more)

    def add_tenant(self, name, region, max_quantity, max_orders):
        if self.kind in LANGUAGES:
            assert self.send("PUT", name, {"region": region, "maxQuantity": max_quantity, "maxOrders": max_orders}).ok
            return
        namespace, limits, quota = yaml.safe_load_all((GATEWAYS / "acme.yaml").read_text().replace("acme", name))
        namespace["metadata"]["labels"]["region"] = region
        limits["data"]["maxQuantity"] = str(max_quantity)
        quota["spec"]["hard"] = dict.fromkeys(quota["spec"]["hard"], str(max_orders))
        run(binary(), "state", "apply", f"--server=127.0.0.1:{self.ports[50052]}",
            write_list(self.home / "tenant.json", [namespace, limits, quota]))


@pytest.fixture(params=LANGUAGES + PROXIES)
def shop(request, programs, ports, tmp_path):
    kind, example = request.param, tmp_path / "examples/gateways"
    flags = [f"--listen=127.0.0.1:{ports[50051]}", f"--state={example}/rules", "--validate=strict"]
    if kind in PROXIES:
        flags += [f"--store={tmp_path}/shop.db", "--charge-quota", f"--admin-listen=127.0.0.1:{ports[50052]}"]
    if kind == "envoy":
        flags += [f"--routes={example}/envoy/routes.yaml", f"--ext-proc-upstream=http://127.0.0.1:{ports[8081]}",
                  "--ext-proc-allow-anonymous"]
        front = [NEWEST.binary(), "-c", example / "envoy/envoy.yaml", "--disable-hot-restart", "--concurrency", "1", "-l", "warn"]
    elif kind == "nginx":
        front = ["nginx", "-p", tmp_path, "-c", example / "nginx/nginx.conf"]
    else:
        front = [*programs(kind), ports[8080], f"127.0.0.1:{ports[50051]}"]
    with ExitStack() as running:
        shop = Shop(kind, ports, tmp_path)
        shop.admitd = running.enter_context(listening(ports[50051], binary(), "serve", *flags))
        if kind in PROXIES:
            running.enter_context(listening(ports[8081], sys.executable, example / "api/orders.py", ports[8081]))
        running.enter_context(listening(ports[8080], *front))
        yield shop


def assert_refused(reply, code, detail):
    assert (reply.status_code, reply.headers["content-type"]) == (code, "application/problem+json"), reply.text
    assert detail in reply.json()["detail"]


def test_only_admitted_orders_are_stored_as_they_were_admitted(shop):
    assert shop.order("acme", "a1").status_code == 404
    shop.add_tenant("acme", "eu", max_quantity=10, max_orders=2)
    shop.add_tenant("bolt", "us", max_quantity=50, max_orders=2)

    stored = {"id": "a1", "item": "tea", "quantity": 3, "region": "eu"}
    assert shop.order("acme", "a1", 3, region="moon").status_code == 201
    assert shop.order("bolt", "a1", 11).json()["region"] == "us"
    assert_refused(shop.order("acme", "a2", 11), 422, "quantity must be at most 10")
    assert_refused(shop.order("acme", "a2", 0), 422, "greater than or equal to 1")
    assert_refused(shop.order("acme", "a2", Quantity=99), 400, "unknown field")
    assert_refused(shop.send("PUT", "acme/orders/a1", stored | {"quantity": 11}), 422, "quantity must be at most 10")
    assert_refused(shop.send("PUT", "acme/orders/a1", stored | {"id": "a2"}), 400, "id")
    assert shop.send("PATCH", "acme/orders/a1", {"quantity": 11}).status_code in (403, 405, 501)
    assert shop.send("GET", "acme/orders/a1").json() == stored
    assert shop.send("GET", "acme/orders/a2").status_code == 404
    assert shop.send("PUT", "acme/orders/a1", stored | {"quantity": 4, "region": "moon"}).json() == stored | {"quantity": 4}

    # Neither the refusals nor a repeated id have used up or freed any of the quota.
    assert [shop.order("acme", name).status_code for name in ("a1", "a2")] == [409, 201]
    assert_refused(shop.order("acme", "a3"), 403, "exceeded quota: orders")
    assert [shop.send("DELETE", "acme/orders/a2").status_code for _ in range(2)] == [204, 404]
    assert [shop.order("acme", name).status_code for name in ("a3", "a4")] == [201, 403]

    stop(shop.admitd)
    assert shop.order("bolt", "b2").status_code in (500, 503)


def test_racing_orders_get_exactly_the_quota(shop):
    shop.add_tenant("acme", "eu", max_quantity=10, max_orders=5)
    names = [f"a{number}" for number in range(20)]
    with ThreadPoolExecutor(len(names)) as pool:
        assert Counter(pool.map(lambda name: shop.order("acme", name).status_code, names)) == {201: 5, 403: 15}
    assert sum(shop.send("GET", f"acme/orders/{name}").ok for name in names) == 5


@pytest.mark.parametrize("shop", PROXIES, indirect=True)
def test_a_proxy_gives_back_what_the_api_refuses(shop):
    shop.add_tenant("acme", "eu", max_quantity=10, max_orders=1)
    # Someone has written past the proxy, so admitd takes this id for a new one and the API does not.
    with requests.Session() as http:
        http.trust_env = False
        assert http.post(f"http://127.0.0.1:{shop.ports[8081]}/v1/tenants/acme/orders", json={"id": "a1"}).ok
    assert [shop.order("acme", name).status_code for name in ("a1", "a2", "a3")] == [409, 201, 403]


def test_json_calls_need_the_same_client_certificate_as_grpc(tmp_path):
    make_certificates(tmp_path)
    port, pair = free_port(), (f"{tmp_path}/hook.crt", f"{tmp_path}/hook.key")
    flags = [f"--listen=127.0.0.1:{port}", f"--tls-cert-file={pair[0]}", f"--tls-private-key-file={pair[1]}"]
    with listening(port, binary(), "serve", *flags, f"--client-ca-file={tmp_path}/ca.crt"), requests.Session() as http:
        http.trust_env, http.verify = False, f"{tmp_path}/ca.crt"
        with pytest.raises(requests.ConnectionError):
            http.post(f"https://127.0.0.1:{port}/v1/handles", json={"operation": "CREATE"})
        assert http.post(f"https://127.0.0.1:{port}/v1/handles", json={"operation": "CREATE"}, cert=pair).json()["handles"]


@pytest.mark.parametrize("section", SECTIONS)
def test_the_page_gives_the_output_shown(section, ports, tmp_path):
    """A section's commands run in one go. One that ends in `& # port N` is a server."""
    (tmp_path / "proto").symlink_to(ROOT / "proto")
    folders = [os.path.dirname(binary()), os.path.dirname(NEWEST.binary()), os.environ["PATH"]]
    env = os.environ | {"PATH": ":".join(folders), "no_proxy": "*", "TMPDIR": str(tmp_path)}
    blocks = "".join(re.findall(r"```console\n(.*?)```", section, re.DOTALL))
    blocks = re.sub(r"\$ admitd serve", "$ admitd serve --listen 127.0.0.1:50051", blocks)
    with ExitStack() as running:
        for command, shown in steps_of(with_ports(blocks, ports)):
            if server := re.fullmatch(r"(.*) & +# port (\d+)", command, re.DOTALL):
                running.enter_context(listening(int(server[2]), "bash", "-c", f"exec {server[1]}", cwd=tmp_path, env=env))
            else:
                check_output(command, shown, tmp_path, env)
