//! A dry run invents what a real write would allocate. Those values are neither to be judged nor forwarded.

use crate::object::{GroupVersionKind, Value};

/// Takes from a dry run's result the allocated values that neither the old object nor the patch states.
pub(super) fn strip(result: &mut Value, old: &Value, patch: &Value) {
    if old.is_null() {
        for key in ["creationTimestamp", "generation", "resourceVersion", "uid"] {
            result["metadata"].remove(key);
        }
    }
    if GroupVersionKind::of(result).is("", "Service") {
        strip_service(&mut result["spec"], [&old["spec"], &patch["spec"]]);
    }
}

fn strip_service(spec: &mut Value, sources: [&Value; 2]) {
    let stated: foldhash::HashSet<String> = sources
        .into_iter()
        .flat_map(|source| {
            let node_ports = source["ports"].items().iter().map(|port| &port["nodePort"]);
            node_ports
                .chain(source["clusterIPs"].items())
                .chain([&source["clusterIP"], &source["healthCheckNodePort"]])
        })
        .map(Value::to_json)
        .collect();
    let keep_if_stated = |parent: &mut Value, key: &str| {
        if !stated.contains(&parent[key].to_json()) {
            parent.remove(key);
        }
    };
    keep_if_stated(spec, "clusterIP");
    keep_if_stated(spec, "healthCheckNodePort");
    for port in spec.member_mut("ports").map(Value::items_mut).unwrap_or_default() {
        keep_if_stated(port, "nodePort");
    }
    let addresses = spec.remove("clusterIPs").unwrap_or_default();
    let kept: Value =
        addresses.items().iter().filter(|address| stated.contains(&address.to_json())).cloned().collect();
    if !kept.items().is_empty() {
        spec["clusterIPs"] = kept;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::document;

    #[test]
    fn keeps_only_the_addresses_and_ports_that_someone_stated() {
        let old = document!({"spec": {"clusterIP": "10.0.0.7", "ports": [{"nodePort": 30001}]}});
        let patch = document!({"spec": {"ports": [{"nodePort": 30002}]}});
        let mut result = document!({"apiVersion": "v1", "kind": "Service", "spec": {
            "clusterIP": "10.0.0.7", "clusterIPs": ["10.0.0.7", "fd00::"], "healthCheckNodePort": 32770,
            "ports": [{"nodePort": 30001}, {"nodePort": 30002}, {"nodePort": 32769}],
        }});
        strip(&mut result, &old, &patch);
        let expected = document!({
            "clusterIP": "10.0.0.7", "clusterIPs": ["10.0.0.7"],
            "ports": [{"nodePort": 30001}, {"nodePort": 30002}, {}],
        });
        assert_eq!(result["spec"], expected);
    }
}
