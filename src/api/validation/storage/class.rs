//! StorageClass and VolumeAttributesClass.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use crate::api::Behaviour;
use crate::api::validation::{Field, Rules, Seen, selector};
use crate::object::Value;

pub(in crate::api::validation) const RULES: Rules = Rules { validate, warn, ..Rules::BUILT_IN };
pub(in crate::api::validation) const ATTRIBUTES_RULES: Rules =
    Rules { validate: attributes, ..Rules::BUILT_IN };

fn validate(class: &Field, old: &Value) {
    provisioner(&class.get("provisioner"));
    parameters(&class.get("parameters"));
    class.get("reclaimPolicy").unless_empty().one_of(&["Delete", "Retain"]);
    let binding = class.get("volumeBindingMode");
    binding.one_of(&["Immediate", "WaitForFirstConsumer"]);
    topologies(&class.get("allowedTopologies"));
    if !old.is_null() {
        let fixed = ["parameters", "provisioner", "reclaimPolicy"];
        if class.has(Behaviour::StorageClassFieldsAreImmutable) {
            fixed.iter().for_each(|name| class.get(name).declared_immutable(&old[*name]));
        } else {
            unchanged(class, old, &fixed);
        }
        binding.declared_immutable(&old["volumeBindingMode"]);
    }
}

fn attributes(class: &Field, old: &Value) {
    provisioner(&class.get("driverName"));
    parameters(&class.get("parameters").require_that("must contain at least one key/value pair"));
    if !old.is_null() {
        unchanged(class, old, &["driverName", "parameters"]);
    }
}

fn unchanged(class: &Field, old: &Value, names: &[&str]) {
    for name in names.iter().filter(|name| class[**name] != old[**name]) {
        class.get(name).forbidden(format_args!("updates to {name} are forbidden."));
    }
}

/// Case does not count in it.
fn provisioner(name: &Field) {
    if !name.require().is_null() {
        name.qualified_text(&name.text().to_lowercase());
    }
}

fn parameters(parameters: &Field) {
    if parameters.members().count() > 512 {
        return parameters.too_long(512);
    }
    if parameters.member("").is_some() {
        parameters.invalid_as("", "field can not be empty.");
    }
    if parameters.members().map(|(key, value)| key.len() + value.text().len()).sum::<usize>() > 256 * 1024 {
        parameters.too_long(256 * 1024);
    }
}

fn topologies(terms: &Field) {
    let mut seen = HashSet::default();
    for term in terms.each() {
        let requirements = term.get("matchLabelExpressions");
        let mut meaning = BTreeMap::new();
        for requirement in requirements.each() {
            let (key, mut values) = (requirement.get("key"), Seen::default());
            requirement.get("values").require().each().for_each(|value| value.unique(&mut values));
            key.qualified_name();
            if meaning
                .insert(key.text(), BTreeSet::from_iter(requirement.items_of("values").map(Value::text)))
                .is_some()
            {
                key.duplicate();
            }
        }
        if meaning.is_empty() || !seen.insert(meaning) {
            requirements.with(&Value::Null).duplicate();
        }
    }
}

fn warn(class: &Field, _: &Value) {
    for term in class.get("allowedTopologies").each() {
        for requirement in term.get("matchLabelExpressions").each() {
            if let Some(advice) = selector::advice_on_node_label(requirement["key"].text()) {
                requirement.get("key").warn(advice);
            }
        }
    }
}
