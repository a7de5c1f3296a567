"""With a cluster as its state, NamespaceAutoProvision makes namespaces there."""

from harness import manifest, unique


def test_a_create_makes_its_namespace_and_a_dry_run_does_not(cluster, serve):
    admitd = serve("--kubeconfig", cluster.kubeconfig(), "--enable-admission-plugins=NamespaceAutoProvision")
    namespace = manifest("v1", "Namespace", unique("fresh"))
    config_map = manifest("v1", "ConfigMap", "c", namespace["metadata"]["name"])

    assert admitd.review(config_map, dryRun=True)["status"]["code"] == 404
    assert cluster.call("GET", cluster.path(namespace)).status_code == 404

    assert admitd.review(config_map)["allowed"]
    assert cluster.get(namespace)["status"]["phase"] == "Active"
