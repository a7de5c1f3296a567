//! The projected volume that holds a Pod's API token, and its mounts.

use crate::api::{TOKEN_PROJECTION, generate_name};
use crate::object::{Growth, Outgrown, Text, Value};
use crate::plugins::framework::pod::containers_mut;

const VOLUME_PREFIX: &str = "kube-api-access-";
const MOUNT_PATH: Text = Text::new_static("/var/run/secrets/kubernetes.io/serviceaccount");

/// Mounts the token in each container that has nothing at its path. A volume with the token's prefix is
/// taken for the token, whatever it holds.
pub(super) fn mount(spec: &mut Value) -> Result<(), Outgrown> {
    let mut names = spec["volumes"].items().iter().map(|volume| &volume["name"]);
    let present = names.find(|name| name.text().starts_with(VOLUME_PREFIX)).cloned();
    let name = present.clone().unwrap_or_else(|| generate_name(VOLUME_PREFIX).into());
    let mount =
        Value::object([("mountPath", MOUNT_PATH.into()), ("name", name.clone()), ("readOnly", true.into())]);

    let mount_bytes = mount.json_size()?;
    let mut growth = Growth::new();
    let mut mounted = false;
    for list in ["initContainers", "containers"] {
        for container in containers_mut(spec, list) {
            if !container["volumeMounts"].items().iter().any(|own| own["mountPath"].text() == MOUNT_PATH) {
                growth.spend(mount_bytes)?;
                container["volumeMounts"].make_list().push(mount.clone());
                mounted = true;
            }
        }
    }
    if mounted && present.is_none() {
        let volume = Value::object([("name", name), ("projected", TOKEN_PROJECTION.clone())]);
        spec["volumes"].make_list().push(volume);
    }
    Ok(())
}
