//! What kube-apiserver demands of a static manifest. It must need nothing from the API.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::api::{Release, Strategy};
use crate::manifest::FileError;
use crate::object::{GroupVersionKind, Text, Value};
use crate::state::{Kind, Origin, Stored};

const SUFFIX: &str = ".static.k8s.io";
const UNSUPPORTED: &str = "is not supported for static manifests";

/// The object with its defaults, if it is of one of these kinds and keeps the rules.
pub(super) fn accept(written: &Value, kinds: &[Kind], release: &'static Release) -> Result<Value, String> {
    let stated = GroupVersionKind::of(written);
    let is_wanted =
        stated.version == "v1" && kinds.iter().any(|kind| stated.is(&kind.key.group, &kind.key.kind));
    let Some(api_type) = release.catalog().by_kind(&stated).filter(|_| is_wanted) else {
        let names: Vec<_> = kinds.iter().map(|kind| kind.key.kind.as_str()).collect();
        return Err(format!("expected {} of admissionregistration.k8s.io/v1", names.join(" or ")));
    };
    let mut object = written.clone();
    api_type.normalize(&mut object).map_err(|error| error.to_string())?;
    if let Some(field) = api_type.unknown_fields(written).first() {
        return Err(field.to_string());
    }
    let stem =
        written.name().strip_suffix(SUFFIX).ok_or(format!("must have a name ending with {SUFFIX:?}"))?;
    if let Some(field) = ["paramKind", "paramRef"].into_iter().find(|field| !object["spec"][field].is_null())
    {
        return Err(format!("spec.{field} {UNSUPPORTED}"));
    }
    if object["webhooks"].items().iter().any(|webhook| !webhook["clientConfig"]["service"].is_null()) {
        return Err(format!("clientConfig.service {UNSUPPORTED}; use clientConfig.url instead"));
    }
    object["metadata"].remove("namespace");
    // All of the API's validation holds, except that it reserves this suffix.
    let mut renamed = object.clone();
    renamed["metadata"]["name"] = stem.into();
    let errors = Strategy::create(Some(api_type)).validate(&renamed).errors;
    if errors.is_empty() {
        Ok(object)
    } else {
        Err(errors.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "))
    }
}

/// Each binding must name a policy of its own directory, whose objects are given by kind and name.
pub(super) fn require_policies(objects: &BTreeMap<(Text, Text), Arc<Stored>>) -> Result<(), FileError> {
    for ((kind, name), binding) in objects {
        let policy = binding["spec"]["policyName"].text();
        if let Some(policy_kind) = kind.strip_suffix("Binding")
            && !objects.contains_key(&(policy_kind.into(), policy.into()))
            && let Origin::StaticManifest { path, line } = binding.origin()
        {
            let cause = format!(
                "binding {name:?} references policy {policy:?} which does not exist in the manifest directory"
            );
            return Err(FileError::at(path, *line, cause));
        }
    }
    Ok(())
}
