//! What `check` learns about each manifest. Only [`Finding::admitted`] holds a Secret's values.

use std::iter::once;

use super::compare::Difference;
use super::input::Source;
use super::judgement::{Judgement, Remark, Verdict};
use crate::object::Value;

/// Objects that a controller will make from one template. One of them is judged for all.
pub(super) struct Creation {
    pub(super) judgement: Judgement,
    pub(super) controller: &'static str,
    pub(super) wanted: i64,
    pub(super) admitted: i64,
    /// Whether a rolling update stops here, because the old Pods hold the quota that the new ones need.
    pub(super) stalls: bool,
}

/// One manifest, and all that follows from it.
pub(super) struct Finding {
    pub(super) source: Source,
    pub(super) own: Judgement,
    /// Whether the stored object is as the manifest says, so that kubectl sends nothing.
    pub(super) is_unchanged: bool,
    pub(super) creations: Vec<Creation>,
    /// The object as admission leaves it, for `-o yaml`.
    pub(super) admitted: Option<Value>,
    /// When releases are compared, how each differs from the one before.
    pub(super) differences: Vec<Difference>,
}

impl Finding {
    pub(super) fn alone(source: &Source, own: Judgement) -> Self {
        Self {
            source: source.clone(),
            own,
            is_unchanged: false,
            creations: Vec::new(),
            admitted: None,
            differences: Vec::new(),
        }
    }

    pub(super) fn judgements(&self) -> impl Iterator<Item = &Judgement> {
        once(&self.own).chain(self.creations.iter().map(|creation| &creation.judgement))
    }

    pub(super) fn verdict(&self) -> Verdict {
        self.judgements().map(|judgement| judgement.verdict).fold(Verdict::Admitted, Verdict::max)
    }

    /// A judgement's warnings, less Pod Security's forecast of a denial that is reported itself.
    pub(super) fn warnings<'a>(&'a self, of: &'a Judgement) -> impl Iterator<Item = &'a Remark> {
        let comes_true = |forecast: &str| {
            let mut denials = self.judgements().flat_map(Judgement::denials);
            denials.any(|denial| denial.status.message.ends_with(forecast))
        };
        let warnings = of.warnings.iter();
        warnings.filter(move |it| !it.message.strip_prefix("would violate ").is_some_and(comes_true))
    }

    /// Whether there is more to say of a judgement than that it admits.
    pub(super) fn has_remarks(&self, of: &Judgement) -> bool {
        of.verdict != Verdict::Admitted || !of.audits.is_empty() || self.warnings(of).next().is_some()
    }
}
