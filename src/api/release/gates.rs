//! A release's feature gates, so that kube-apiserver's `--feature-gates` value carries over.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{Generated, KubernetesVersion};

/// A cluster that has such policies has switched their gate on, and one that has none loses nothing by it.
const ON_IN_EVERY_RELEASE: &str = "MutatingAdmissionPolicy";

#[derive(Clone, Copy, PartialEq, Eq)]
struct Gate {
    stage: &'static str,
    on: bool,
    locked: bool,
    /// Only earlier releases have it. What it guarded stays as its last default left it.
    removed: bool,
}

#[derive(PartialEq, Eq)]
pub(super) struct FeatureGates(HashMap<&'static str, Gate>);

impl FeatureGates {
    /// Each line of the table is `NAME STAGE on|off [locked]`.
    pub(super) fn defaults(version: KubernetesVersion) -> Self {
        let mut gates = HashMap::default();
        for line in Generated::Gates.changes(version) {
            let mut words = line.trim_start_matches("- ").split(' ');
            let name = words.next().unwrap_or_default();
            let gate = Gate {
                stage: words.next().unwrap_or_default(),
                on: words.next() == Some("on") || name == ON_IN_EVERY_RELEASE,
                locked: words.next() == Some("locked"),
                removed: line.starts_with("- "),
            };
            gates.insert(name, gate);
        }
        Self(gates)
    }

    /// Each setting is `Name=true` or `Name=false`.
    pub(super) fn with(mut self, settings: &[String]) -> Result<Self, String> {
        let mut wanted = parse(settings)?;
        let all_alpha = wanted.remove("AllAlpha");
        let all_beta = wanted.remove("AllBeta");
        for gate in self.0.values_mut().filter(|gate| !gate.locked && !gate.removed) {
            match gate.stage {
                "ALPHA" => gate.on = all_alpha.unwrap_or(gate.on),
                "BETA" => gate.on = all_beta.unwrap_or(gate.on),
                _ => {}
            }
        }
        for (name, on) in wanted {
            let gate = self.0.get_mut(name).filter(|gate| !gate.removed);
            let gate = gate.ok_or_else(|| format!("unrecognized feature gate: {name}"))?;
            if gate.locked && gate.on != on {
                return Err(format!(
                    "cannot set feature gate {name} to {on}, feature is locked to {}",
                    gate.on
                ));
            }
            gate.on = on;
        }
        Ok(self)
    }

    pub(super) fn enabled(&self, name: &str) -> bool {
        debug_assert!(self.0.contains_key(name) || is_in_some_release(name), "{name} is not a feature gate");
        self.0.get(name).is_some_and(|gate| gate.on)
    }
}

fn is_in_some_release(name: &str) -> bool {
    static ALL: std::sync::LazyLock<FeatureGates> =
        std::sync::LazyLock::new(|| FeatureGates::defaults(KubernetesVersion::LATEST));
    ALL.0.contains_key(name)
}

fn parse(settings: &[String]) -> Result<BTreeMap<&str, bool>, String> {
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
    Ok(wanted)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gates(version: &str, flag: &str) -> Result<FeatureGates, String> {
        let settings: Vec<_> = flag.split(',').map(String::from).collect();
        FeatureGates::defaults(version.parse().unwrap()).with(&settings)
    }

    #[test]
    fn a_named_gate_beats_its_stage() {
        let is_on = |flag| gates("1.34", flag).unwrap().enabled("PodTopologyLabelsAdmission");
        assert!(!is_on(""));
        assert!(is_on("AllAlpha=true"));
        assert!(!is_on("PodTopologyLabelsAdmission=false,AllAlpha=true"));
    }

    #[test]
    fn a_gate_of_another_release_has_a_value_but_cannot_be_set() {
        assert!(!gates("1.34", "AllAlpha=true").unwrap().enabled("NodeDeclaredFeatures"));
        assert!(gates("1.35", "").unwrap().enabled("StrictCostEnforcementForVAP"));
        assert!(!gates("1.35", "AllAlpha=true").unwrap().enabled("UserNamespacesPodSecurityStandards"));
        for (version, name) in [("1.34", "NodeDeclaredFeatures"), ("1.35", "StrictCostEnforcementForVAP")] {
            let refusal = gates(version, &format!("{name}=true")).err().unwrap();
            assert_eq!(refusal, format!("unrecognized feature gate: {name}"));
        }
    }

    #[test]
    fn mistakes_are_named() {
        let refusal = |flag| gates("1.34", flag).err().unwrap();
        assert_eq!(refusal("PodLevelResources"), "missing bool value for PodLevelResources");
        assert!(refusal("SidecarContainers=false").contains("locked to true"));
    }
}
