"""PodSecurity reads a cluster's Pods only when a namespace's level tightens."""

import pytest

from harness import manifest, pod
from record import warnings_of


# NodeRestriction makes admitd cache Pods without the fields that the checks read.
@pytest.mark.parametrize("flags", [[], ["--enable-admission-plugins=NodeRestriction"]])
def test_existing_pods_are_warned_about_as_the_cluster_does(cluster, serve, flags):
    name = cluster.namespace()
    for existing in (pod(name, "plain"), pod(name, "agent", hostPID=True)):
        cluster.create(existing)
    old = cluster.get(manifest("v1", "Namespace", name))
    labels = old["metadata"]["labels"] | {"pod-security.kubernetes.io/enforce": "baseline"}
    new = old | {"metadata": old["metadata"] | {"labels": labels}}

    admitd = serve("--kubeconfig", cluster.kubeconfig(), *flags)
    warnings = admitd.review(new, "UPDATE", oldObject=old)["warnings"]
    assert warnings[1:] == ["agent: host namespaces"]
    assert warnings == warnings_of(cluster.call("PUT", cluster.path(new), new, params={"dryRun": "All"}))
