//! The `staticManifestsDir` of a webhook or policy plugin's configuration.

use std::path::PathBuf;

use crate::plugins::{Setup, SetupError};
use crate::state::{Kind, StaticDirectory};

const GATE: &str = "ManifestBasedAdmissionControlConfig";
const FIELD: &str = "staticManifestsDir";

/// Has the state load these kinds from the plugin's directory, and tells whether there is one.
/// `kind` is that of the configuration, and `other_fields` are what else it may hold.
pub(crate) fn load_static_manifests(
    setup: &Setup,
    plugin: &'static str,
    kinds: Vec<Kind>,
    kind: &str,
    other_fields: &[&str],
) -> Result<bool, SetupError> {
    let Some(document) = setup.configuration.map(|configuration| &configuration.document) else {
        return Ok(false);
    };
    // A misspelt field would switch the rules off.
    let is_known =
        |field: &str| ["apiVersion", "kind", FIELD].contains(&field) || other_fields.contains(&field);
    if let Some((field, _)) = document.members().find(|(field, _)| setup.gate(GATE) && !is_known(field)) {
        return Err(setup.invalid(format_args!("unknown field {field:?}")));
    }
    let invalid = |cause: &dyn std::fmt::Display| setup.invalid(format_args!("{FIELD}: {cause}"));
    let path = document[FIELD].decode::<Option<PathBuf>>().map_err(|cause| invalid(&cause))?;
    let Some(path) = path.filter(|path| !path.as_os_str().is_empty()) else { return Ok(false) };
    if document["apiVersion"].text() != "apiserver.config.k8s.io/v1" || document["kind"].text() != kind {
        return Err(setup.invalid(format_args!("expected a {kind} of apiserver.config.k8s.io/v1")));
    }
    if !setup.gate(GATE) {
        return Err(invalid(&format_args!(
            "requires the {GATE} feature gate to be enabled, which came with Kubernetes 1.36; see --kubernetes-version"
        )));
    }
    if !path.is_absolute() {
        return Err(invalid(&"must be an absolute file path"));
    }
    if !path.metadata().map_err(|error| invalid(&format_args!("unable to read: {error}")))?.is_dir() {
        return Err(invalid(&"must be a directory"));
    }
    setup.shared.state.want_static_manifests(StaticDirectory { plugin, path, kinds });
    Ok(true)
}
