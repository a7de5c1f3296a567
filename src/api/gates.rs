//! Kubernetes 1.34's feature gates, so that kube-apiserver's `--feature-gates` value carries over.

use std::collections::BTreeMap;

/// `NAME STAGE on|off`, as kube-apiserver's `kubernetes_feature_enabled` metric lists them by default,
/// except that MutatingAdmissionPolicy is on.
const DEFAULTS: &str = include_str!("release/tables/1.34/gates.txt");

#[derive(Clone)]
pub(crate) struct FeatureGates(BTreeMap<&'static str, bool>);

impl FeatureGates {
    /// Each setting is `Name=true` or `Name=false`.
    pub(crate) fn new(settings: &[String]) -> Result<Self, String> {
        let mut wanted = BTreeMap::new();
        for setting in settings.iter().map(|setting| setting.trim()).filter(|setting| !setting.is_empty()) {
            let (name, value) =
                setting.split_once('=').ok_or_else(|| format!("missing bool value for {setting}"))?;
            let value = match value.trim() {
                "true" | "True" | "TRUE" | "t" | "T" | "1" => true,
                "false" | "False" | "FALSE" | "f" | "F" | "0" => false,
                _ => return Err(format!("invalid value of {setting}: expected true or false")),
            };
            wanted.insert(name.trim().trim_start_matches("kube:"), value);
        }
        let (all_alpha, all_beta) = (wanted.remove("AllAlpha"), wanted.remove("AllBeta"));
        let mut gates = BTreeMap::new();
        for (name, rest) in DEFAULTS.lines().filter_map(|line| line.split_once(' ')) {
            let default = rest.ends_with(" on");
            let set = match (rest.split(' ').next(), wanted.remove(name)) {
                (Some("GA"), Some(value)) if value != default => {
                    return Err(format!(
                        "cannot set feature gate {name} to {value}, feature is locked to {default}"
                    ));
                }
                (Some("ALPHA"), None) => all_alpha,
                (Some("BETA"), None) => all_beta,
                (_, set) => set,
            };
            gates.insert(name, set.unwrap_or(default));
        }
        match wanted.into_keys().next() {
            Some(unknown) => Err(format!("unrecognized feature gate: {unknown}")),
            None => Ok(Self(gates)),
        }
    }

    pub(crate) fn enabled(&self, name: &str) -> bool {
        debug_assert!(self.0.contains_key(name), "{name} is not a feature gate");
        self.0.get(name).is_some_and(|on| *on)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gates(flag: &str) -> Result<FeatureGates, String> {
        FeatureGates::new(&flag.split(',').map(String::from).collect::<Vec<_>>())
    }

    #[test]
    fn a_named_gate_beats_its_stage() {
        assert!(!gates("").unwrap().enabled("PodTopologyLabelsAdmission"));
        assert!(gates("AllAlpha=true").unwrap().enabled("PodTopologyLabelsAdmission"));
        assert!(
            !gates("PodTopologyLabelsAdmission=false,AllAlpha=true")
                .unwrap()
                .enabled("PodTopologyLabelsAdmission")
        );
    }

    #[test]
    fn mistakes_are_named() {
        assert_eq!(gates("Nope=true").err().unwrap(), "unrecognized feature gate: Nope");
        assert_eq!(gates("PodLevelResources").err().unwrap(), "missing bool value for PodLevelResources");
        assert!(gates("SidecarContainers=false").err().unwrap().contains("locked to true"));
    }
}
