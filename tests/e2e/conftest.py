"""Fixtures. All tests share one cluster, so each uses names of its own and removes what could affect others."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from cluster import TOKEN
from harness import ROOT, Admitd, Cluster, eventually, manifest
from proxy import ENVOYS, NEWEST, Envoy, Proxy


@pytest.fixture(scope="session")
def cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    with closing(Cluster(tmp_path_factory.mktemp("cluster"))) as running:
        yield running


@pytest.fixture
def create(cluster: Cluster) -> Iterator[Callable[[dict], dict]]:
    """Creates an object that is deleted when the test ends."""
    with ExitStack() as cleanup:
        def create_for_now(obj: dict) -> dict:
            created = cluster.create(obj)
            cleanup.callback(cluster.call, "DELETE", cluster.path(created))
            return created

        yield create_for_now


@pytest.fixture
def serve(tmp_path: Path) -> Iterator[Callable[..., Admitd]]:
    """Starts `admitd serve` with these flags, until the test ends. A failed test shows its log."""
    with ExitStack() as cleanup:
        def start(*flags: str, ready: bool = True, env: dict[str, str] | None = None) -> Admitd:
            admitd = cleanup.enter_context(closing(Admitd(tmp_path, *flags, env=env)))
            cleanup.callback(lambda: print(admitd.log.read_text()))
            admitd.wait_for("/readyz" if ready else "/healthz")
            return admitd

        yield start


@pytest.fixture(scope="session")
def start_proxy(cluster: Cluster) -> Callable[..., Proxy]:
    """Puts Envoy and admitd, by default with the policies of proxy-state.yaml, in front of the cluster."""
    schema = {"type": "object", "properties": {"spec": {"type": "object", "properties": {"size": {"type": "integer"}}}}}
    cluster.create(manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", "widgets.example.com", spec={
        "group": "example.com", "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}]}))
    eventually(lambda: cluster.call("GET", "/apis/example.com/v1/widgets").ok)

    def start(*flags: str, changes: dict[str, str] | None = None, envoy: Envoy = NEWEST,
              state: str = f"{ROOT}/tests/e2e/proxy-state.yaml") -> Proxy:
        settings = {
            "/etc/envoy/tls/tls.crt": str(cluster.ca_file), "/etc/envoy/tls/tls.key": str(cluster.ca_file.with_suffix(".key")),
            "/var/run/secrets/kubernetes.io/serviceaccount/ca.crt": str(cluster.ca_file),
            "kubernetes.default.svc, port_value: 443": f"127.0.0.1, port_value: {cluster.url.rpartition(':')[2]}"}
        proxy = Proxy(cluster.home, "kubernetes", settings | (changes or {}), f"--kubeconfig={cluster.kubeconfig()}",
                      f"--state={state}", *flags, envoy=envoy)
        proxy.headers["authorization"] = f"Bearer {TOKEN}"
        return proxy

    return start


@pytest.fixture(scope="module", params=ENVOYS, ids=str)
def envoy(request: pytest.FixtureRequest) -> Envoy:
    return request.param


@pytest.fixture(scope="module")
def proxy(start_proxy: Callable[..., Proxy], envoy: Envoy) -> Iterator[Proxy]:
    with closing(start_proxy(envoy=envoy)) as running:
        yield running
