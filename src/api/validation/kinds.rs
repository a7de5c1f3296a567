//! Which rules each kind has.

use super::{Rules, admission, custom, definition};
use crate::api::ApiType;
use crate::object::syntax;

/// For a kind without rules: any name that fits in a URL.
pub(super) const OTHER: Rules = Rules { name: syntax::path_segment, ..Rules::METADATA };

/// Whether more than the metadata of this kind is validated.
pub(crate) fn has_rules(api_type: &ApiType) -> bool {
    rules_of(api_type).is_some()
}

pub(super) fn rules_of(api_type: &ApiType) -> Option<&'static Rules> {
    Some(match (api_type.kind.group.as_str(), api_type.kind.kind.as_str()) {
        _ if api_type.is_custom() => &custom::RULES,
        ("apiextensions.k8s.io", "CustomResourceDefinition") => &definition::RULES,
        ("admissionregistration.k8s.io", kind) => admission::rules_of(kind)?,
        ("", "Namespace") => &Rules { name: syntax::dns1123_label, ..Rules::BUILT_IN },
        _ => return None,
    })
}
