"""The embedded default stands for a fresh cluster."""

from harness import manifest, pod


def test_the_embedded_priority_classes_are_a_real_clusters(cluster, serve):
    admitd = serve()
    for name in ("system-cluster-critical", "system-node-critical"):
        real = cluster.get(manifest("scheduling.k8s.io/v1", "PriorityClass", name))
        spec = admitd.review(pod("kube-system", priorityClassName=name))["object"]["spec"]
        assert (spec["priority"], spec["preemptionPolicy"]) == (real["value"], real["preemptionPolicy"])
