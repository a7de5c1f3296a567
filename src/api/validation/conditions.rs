//! Conditions of the standard type, which the statuses of newer kinds have.

use super::{Field, Seen};

const REASON_FORM: &str = "a condition reason must start with alphabetic character, optionally followed by a string \
    of alphanumeric characters or '_,:', and must end with an alphanumeric character or '_' (e.g. 'my_name',  or \
    'MY_NAME',  or 'MyName',  or 'ReasonA,ReasonB',  or 'ReasonA:ReasonB', regex used for validation is \
    '[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?')";

pub(super) fn validate(conditions: &Field) {
    let is_declared = conditions.is_declared();
    let mut types = Seen::default();
    for condition in conditions.each() {
        let (name, status) = (condition.get("type"), condition.get("status"));
        if is_declared {
            condition.with(name.value).unique(&mut types);
            name.require_that("is required").qualified_name();
            status.require().one_of(&["False", "True", "Unknown"]);
        } else {
            name.unique(&mut types);
            name.qualified_name();
            status.one_of(&["False", "True", "Unknown"]);
        }
        condition.get("observedGeneration").at_least(0, "must be greater than or equal to zero");
        condition.get("lastTransitionTime").require();
        let reason = condition.get("reason").require().max_bytes(1024);
        if reason.as_str().is_some_and(|text| !is_reason(text)) {
            reason.invalid(REASON_FORM);
        }
        condition.get("message").max_bytes(32 * 1024);
    }
}

fn is_reason(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic())
        && !text.ends_with([',', ':'])
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_,:".contains(&byte))
}
