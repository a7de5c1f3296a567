//! PodSecurityConfiguration: the policy of a namespace without labels, and who is exempt.

use std::collections::{BTreeMap, HashSet};

use serde::Deserialize;

use super::policy::{Mode, Policy};
use crate::api::FieldError;
use crate::object::{Value, quote, syntax};
use crate::plugins::framework::faults::aggregate;

const GROUP: &str = "pod-security.admission.config.k8s.io";
const VERSIONS: [&str; 3] = ["v1", "v1beta1", "v1alpha1"];
const KIND: &str = "PodSecurityConfiguration";

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct File {
    api_version: String,
    kind: String,
    defaults: Option<BTreeMap<String, Option<String>>>,
    exemptions: Option<Exemptions>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Exemptions {
    namespaces: Option<Vec<String>>,
    runtime_classes: Option<Vec<String>>,
    usernames: Option<Vec<String>>,
}

#[derive(Default)]
pub(super) struct Configuration {
    pub(super) defaults: Policy,
    pub(super) exempt_namespaces: HashSet<String>,
    pub(super) exempt_users: HashSet<String>,
    exempt_runtime_classes: HashSet<String>,
}

impl Configuration {
    /// The error names every fault.
    pub(super) fn new(file: File) -> Result<Self, String> {
        if !file.api_version.split_once('/').is_some_and(|(group, v)| group == GROUP && VERSIONS.contains(&v))
        {
            return Err(format!("apiVersion: expected {GROUP}/v1"));
        }
        if file.kind != KIND {
            return Err(format!("kind: expected {KIND}"));
        }
        let (settings, keys) = (file.defaults.unwrap_or_default(), Mode::ALL.map(Mode::keys).concat());
        let mut faults: Vec<_> = (settings.keys().filter(|key| !keys.contains(&key.as_str())))
            .map(|key| format!("defaults.{key}: unknown field, expected one of {}", keys.join(", ")))
            .collect();
        let defaults = Policy::default().with_settings(
            |key| settings.get(key)?.as_deref().filter(|text| !text.is_empty()),
            |key, value, rule| {
                faults.push(FieldError::invalid(format_args!("defaults.{key}"), value, rule).to_string())
            },
        );

        let mut read = |list: &str, names: Option<Vec<String>>, syntax: fn(&str) -> Vec<String>| {
            let mut set = HashSet::new();
            for (index, name) in names.into_iter().flatten().enumerate() {
                let field = format!("exemptions.{list}[{index}]");
                match FieldError::check(&field, &name, syntax) {
                    Err(fault) => faults.push(fault.to_string()),
                    Ok(()) if set.contains(&name) => {
                        faults.push(format!("{field}: Duplicate value: {}", quote(&name)))
                    }
                    Ok(()) => set.extend([name]),
                }
            }
            set
        };
        let username =
            |name: &str| Vec::from_iter(name.is_empty().then(|| "username must not be empty".into()));
        let Exemptions { namespaces, runtime_classes, usernames } = file.exemptions.unwrap_or_default();
        let configuration = Self {
            defaults,
            exempt_namespaces: read("namespaces", namespaces, syntax::dns1123_label),
            exempt_runtime_classes: read("runtimeClasses", runtime_classes, syntax::dns1123_subdomain),
            exempt_users: read("usernames", usernames, username),
        };
        if faults.is_empty() { Ok(configuration) } else { Err(aggregate(&faults)) }
    }

    pub(super) fn exempts_runtime_class_of(&self, pod: &Value) -> bool {
        self.exempt_runtime_classes.contains(pod["spec"]["runtimeClassName"].text())
    }
}
