"""Fixtures. All tests share one cluster, so each uses names of its own and removes what could affect others."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from harness import Admitd, Cluster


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
