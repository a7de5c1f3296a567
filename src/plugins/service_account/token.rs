//! The projected volume that holds a Pod's API token, and its mounts.

use crate::api::generate_name;
use crate::object::{Growth, Outgrown, Text, Value, document};
use crate::plugins::framework::pod::containers_mut;

const VOLUME_PREFIX: &str = "kube-api-access-";
const MOUNT_PATH: Text = Text::new_static("/var/run/secrets/kubernetes.io/serviceaccount");
/// The odd seconds tell the API server that it may extend the token's life for clients that never reload it.
const EXPIRATION_SECONDS: i64 = 3607;

pub(super) struct Token {
    /// Shared by every Pod that gets it.
    projection: Value,
}

impl Token {
    pub(super) fn new() -> Self {
        let namespace = document!({"apiVersion": "v1", "fieldPath": "metadata.namespace"});
        let projection = document!({"defaultMode": 0o644, "sources": [
            {"serviceAccountToken": {"path": "token", "expirationSeconds": EXPIRATION_SECONDS}},
            {"configMap": {"name": "kube-root-ca.crt", "items": [{"key": "ca.crt", "path": "ca.crt"}]}},
            {"downwardAPI": {"items": [{"path": "namespace", "fieldRef": namespace}]}},
        ]});
        Self { projection }
    }

    /// Mounts the token in each container that has nothing at its path. A volume with the token's prefix is
    /// taken for the token, whatever it holds.
    pub(super) fn mount(&self, spec: &mut Value) -> Result<(), Outgrown> {
        let mut names = spec["volumes"].items().iter().map(|volume| &volume["name"]);
        let present = names.find(|name| name.text().starts_with(VOLUME_PREFIX)).cloned();
        let name = present.clone().unwrap_or_else(|| generate_name(VOLUME_PREFIX).into());
        let mount = Value::object([
            ("mountPath", MOUNT_PATH.into()),
            ("name", name.clone()),
            ("readOnly", true.into()),
        ]);

        let mount_bytes = mount.json_size()?;
        let mut growth = Growth::new();
        let mut mounted = false;
        for list in ["initContainers", "containers"] {
            for container in containers_mut(spec, list) {
                if !container["volumeMounts"].items().iter().any(|own| own["mountPath"].text() == MOUNT_PATH)
                {
                    growth.spend(mount_bytes)?;
                    container["volumeMounts"].make_list().push(mount.clone());
                    mounted = true;
                }
            }
        }
        if mounted && present.is_none() {
            let volume = Value::object([("name", name), ("projected", self.projection.clone())]);
            spec["volumes"].make_list().push(volume);
        }
        Ok(())
    }
}
