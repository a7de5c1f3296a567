//! Ties the findings of the API's own validation, which know their fields, to the denials and warnings they became.

use super::judge::Author;
use super::judgement::{Remark, Violation, is_validation};
use crate::admission::{API_VALIDATION, Denial};
use crate::api::Findings;
use crate::object::Text;

/// Each warning comes after the plugin that gave it.
pub(super) fn sort(
    denials: Vec<Denial>,
    warnings: Vec<(Text, String)>,
    findings: &Findings,
    author: Author,
) -> (Vec<Violation>, Vec<Remark>) {
    let mut unknown: Vec<_> = findings.unknown_fields.iter().map(|it| Remark::about(&it.path, it)).collect();
    let mut errors: Vec<_> = findings.errors.iter().map(|it| Remark::about(&it.path, it)).collect();
    let mut advice: Vec<_> = findings.warnings.iter().map(|it| Remark::about(&it.path, &it.text)).collect();

    // A reply has room for few warnings, and cuts them short. The findings are whole, and take their place.
    let others = warnings.into_iter().filter(|(plugin, _)| plugin != API_VALIDATION);
    let others: Vec<_> = others.map(|(_, warning)| Remark::new(warning)).collect();

    let is_reported = matches!(author, Author::Controller { owner_is_invalid: true, .. });
    if is_reported {
        errors.clear();
    }
    if matches!(author, Author::Controller { .. }) {
        advice.clear();
    }
    let mut violations = Vec::new();
    for denial in denials.into_iter().filter(|denial| !(is_reported && is_validation(denial))) {
        let causes = match denial.status.code {
            _ if !is_validation(&denial) => Vec::new(),
            400 => std::mem::take(&mut unknown),
            422 => std::mem::take(&mut errors),
            _ => Vec::new(),
        };
        violations.push(Violation { denial, causes });
    }
    (violations, [unknown, errors, advice, others].concat())
}
