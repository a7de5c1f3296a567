//! What a CRD says of one of its versions, beside the shape of its objects.

use std::sync::OnceLock;

use super::OpenApi;
use crate::api::Release;
use crate::object::Value;

#[derive(Debug)]
pub(in crate::api) struct Definition {
    /// The entry of `spec.versions`.
    entry: Value,
    pub(in crate::api) deprecation: Option<String>,
    /// Whether the CRD comes from a snapshot that was written without `x-kubernetes-validations`.
    pub(in crate::api) lost_its_rules: bool,
    open_api: OnceLock<Option<OpenApi>>,
}

impl Definition {
    pub(in crate::api) fn new(crd: &Value, entry: &Value) -> Self {
        let deprecation = entry["deprecated"].is_true().then(|| deprecation(&crd["spec"], entry));
        // A snapshot that has the rules also has the generation. Any other dump has more than name and uid.
        let metadata = &crd["metadata"];
        let lost_its_rules =
            !metadata["uid"].is_null() && metadata.members().count() == 2 && crd["status"].is_null();
        Self { entry: entry.clone(), deprecation, lost_its_rules, open_api: OnceLock::new() }
    }

    pub(in crate::api) fn open_api(&self, release: &Release) -> Option<&OpenApi> {
        let schema = &self.entry["schema"]["openAPIV3Schema"];
        self.open_api.get_or_init(|| schema.as_map().map(|_| OpenApi::root(schema, release))).as_ref()
    }

    pub(in crate::api) fn scale_paths(&self) -> &Value {
        &self.entry["subresources"]["scale"]
    }
}

/// The CRD's own warning, or one that names the best version to move to.
fn deprecation(spec: &Value, entry: &Value) -> String {
    if let Some(warning) = entry["deprecationWarning"].as_str() {
        return warning.into();
    }
    let name = |version: &Value| {
        format!("{}/{} {}", spec["group"].text(), version["name"].text(), spec["names"]["kind"].text())
    };
    let current =
        spec["versions"].items().iter().filter(|it| it["served"].is_true() && !it["deprecated"].is_true());
    match current.max_by_key(|version| priority(version)).filter(|best| priority(best) > priority(entry)) {
        Some(best) => format!("{} is deprecated; use {}", name(entry), name(best)),
        None => format!("{} is deprecated", name(entry)),
    }
}

/// Stable versions rank above beta and alpha ones, and those above any other name, which go by the alphabet.
fn priority(version: &Value) -> impl Ord {
    let name = version["name"].text();
    let numbered = name.strip_prefix('v').and_then(|rest| {
        let stages = [(0, "alpha"), (1, "beta")].into_iter();
        let staged = stages.filter_map(|(stage, word)| Some((stage, rest.split_once(word)?))).next();
        let (stage, (major, minor)) = staged.unwrap_or((2, (rest, "0")));
        Some((stage, major.parse::<u64>().ok()?, minor.parse::<u64>().ok()?))
    });
    (numbered, std::cmp::Reverse(name))
}
