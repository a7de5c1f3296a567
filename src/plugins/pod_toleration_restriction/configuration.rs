//! The cluster's default tolerations and whitelist.

use serde::Deserialize;

use crate::api::FieldError;
use crate::object::{Map, Value, syntax};
use crate::plugins::framework::faults::aggregate;

const API_VERSION: &str = "podtolerationrestriction.admission.k8s.io/v1alpha1";

/// As in kube-apiserver, unknown fields are ignored.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct File {
    api_version: String,
    kind: String,
    default: Option<Vec<Toleration>>,
    whitelist: Option<Vec<Toleration>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Toleration {
    pub(super) key: Option<String>,
    pub(super) operator: Option<String>,
    pub(super) value: Option<String>,
    pub(super) effect: Option<String>,
    pub(super) toleration_seconds: Option<i64>,
}

impl Toleration {
    fn texts(&self) -> [&str; 4] {
        [&self.key, &self.operator, &self.value, &self.effect].map(|text| text.as_deref().unwrap_or_default())
    }

    /// As a Pod would carry it.
    pub(super) fn to_value(&self) -> Value {
        let texts = ["key", "operator", "value", "effect"].into_iter().zip(self.texts());
        let mut fields: Map = texts.filter(|(_, text)| !text.is_empty()).collect();
        if let Some(seconds) = self.toleration_seconds {
            fields.insert("tolerationSeconds", seconds);
        }
        fields.into()
    }

    /// What the API would refuse in a Pod's toleration.
    fn faults(&self, path: &str) -> Vec<FieldError> {
        let [key, operator, value, effect] = self.texts();
        let field = |name| format!("{path}.{name}");
        let rule =
            |broken: bool, name, text, rule| broken.then(|| FieldError::invalid(field(name), text, rule));
        let (exists, timed) = (operator == "Exists", self.toleration_seconds.is_some());
        let known_effect = matches!(effect, "" | "NoSchedule" | "PreferNoSchedule" | "NoExecute");
        let faults = [
            FieldError::check(field("key"), key, syntax::qualified_name).err().filter(|_| !key.is_empty()),
            rule(key.is_empty() && !exists, "operator", operator, "must be Exists when there is no key"),
            rule(
                !matches!(operator, "" | "Equal" | "Exists"),
                "operator",
                operator,
                "must be Equal or Exists",
            ),
            rule(exists && !value.is_empty(), "value", value, "must be empty when the operator is Exists"),
            FieldError::check(field("value"), value, syntax::label_value).err(),
            rule(!known_effect, "effect", effect, "must be NoSchedule, PreferNoSchedule or NoExecute"),
            rule(
                timed && effect != "NoExecute",
                "effect",
                effect,
                "must be NoExecute with tolerationSeconds",
            ),
        ];
        faults.into_iter().flatten().collect()
    }
}

#[derive(Default)]
pub(super) struct Configuration {
    pub(super) defaults: Vec<Value>,
    /// Empty allows all.
    pub(super) whitelist: Vec<Value>,
}

impl Configuration {
    /// The error names every fault.
    pub(super) fn new(file: File) -> Result<Self, String> {
        if (file.api_version.as_str(), file.kind.as_str()) != (API_VERSION, "Configuration") {
            return Err(format!("expected apiVersion {API_VERSION} and kind Configuration"));
        }
        let mut faults = Vec::new();
        let [defaults, whitelist] =
            [("default", file.default), ("whitelist", file.whitelist)].map(|(name, list)| {
                let list = list.unwrap_or_default();
                faults.extend(
                    list.iter().enumerate().flat_map(|(index, one)| one.faults(&format!("{name}[{index}]"))),
                );
                list.iter().map(Toleration::to_value).collect()
            });
        if faults.is_empty() { Ok(Self { defaults, whitelist }) } else { Err(aggregate(&faults)) }
    }
}
