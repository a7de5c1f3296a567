//! One validation of one object: what its rules may ask, and what they have found.

use std::cell::{Cell, RefCell};

use super::{ErrorType, Field, FieldError, FieldWarning, Findings};
use crate::api::{ApiType, Behaviour};
use crate::cel::Pace;
use crate::object::{Value, syntax};

/// A rule that stored objects may break, because it came after them or depends on a gate. An update of such an
/// object may go on breaking it.
#[derive(Clone, Copy)]
pub(super) enum Tightened {
    Address,
    Comparison,
    DataSourceGroup,
    DeletionCost,
    GeneratedLabels,
    HostSysctl,
    HugePages,
    InitResizePolicy,
    RestartRules,
    SeLinuxChangePolicy,
    SelectorValue,
    ServiceName,
    SetTemplate,
    SpreadSelector,
    TlsSecret,
    TokenPath,
    UserNamespace,
    WildcardRule,
}

pub(super) struct Run<'a> {
    pub(super) api_type: &'a ApiType,
    pub(super) subresource: &'a str,
    /// The object before it was prepared, or null.
    pub(super) admitted: &'a Value,
    /// Bounds the work of expressions.
    pub(super) pace: &'a Pace,
    /// As the release words them.
    pub(super) qualified_name: syntax::Check,
    pub(super) label_value: syntax::Check,
    /// The tightened rules that are not checked, and those that were broken, a bit each.
    waived: u32,
    pub(super) broken: Cell<u32>,
    error_count: Cell<usize>,
    findings: RefCell<Findings>,
}

impl<'a> Run<'a> {
    pub(super) fn new(api_type: &'a ApiType, subresource: &'a str, waived: u32, pace: &'a Pace) -> Self {
        let in_bytes = api_type.release.has(Behaviour::LabelLimitsInBytes);
        Self {
            api_type,
            subresource,
            admitted: &Value::Null,
            pace,
            qualified_name: if in_bytes { syntax::label_key } else { syntax::qualified_name },
            label_value: if in_bytes { syntax::label_value_in_bytes } else { syntax::label_value },
            waived,
            broken: Cell::new(0),
            error_count: Cell::new(0),
            findings: RefCell::default(),
        }
    }

    pub(super) fn after(self, admitted: &'a Value) -> Self {
        Self { admitted, ..self }
    }

    /// With those for which there was no room.
    pub(super) fn error_count(&self) -> usize {
        self.error_count.get()
    }

    pub(super) fn has_error_of(&self, types: &[ErrorType]) -> bool {
        self.findings.borrow().errors.iter().any(|error| types.contains(&error.error_type))
    }

    pub(super) fn add_error(&self, error: impl FnOnce() -> FieldError) {
        self.error_count.set(self.error_count() + 1);
        self.findings.borrow_mut().add_error(error);
    }

    pub(super) fn forget_errors(&self) {
        self.error_count.set(0);
        self.findings.take();
    }

    pub(super) fn add_warning(&self, warning: impl FnOnce() -> FieldWarning) {
        self.findings.borrow_mut().add_warning(warning);
    }

    pub(super) fn into_findings(self) -> Findings {
        self.findings.into_inner()
    }
}

impl Field<'_, '_> {
    /// Whether these checks add no error.
    pub(super) fn passes(&self, checks: impl FnOnce()) -> bool {
        let before = self.run.error_count();
        checks();
        self.run.error_count() == before
    }

    /// Whether another value, such as the old one, passes a check. Its errors are not kept.
    pub(super) fn would_pass(&self, value: &Value, check: impl FnOnce(&Field)) -> bool {
        let run = Run::new(self.run.api_type, self.run.subresource, 0, self.run.pace);
        check(&Field::root(value, &run));
        run.error_count() == 0
    }

    /// The same, and that it gives no warning.
    #[inline(never)]
    pub(super) fn finds_nothing(&self, value: &Value, rules: fn(&Field)) -> bool {
        let run = Run::new(self.run.api_type, self.run.subresource, 0, self.run.pace);
        rules(&Field::root(value, &run));
        run.error_count() == 0 && run.into_findings().warnings.is_empty()
    }

    /// Runs the checks of a field, unless the stored object has that field, with whatever value.
    pub(super) fn unless_in_use(&self, rule: Tightened, checks: impl FnOnce()) {
        self.unless_stored(rule, checks);
        self.run.broken.set(self.run.broken.get() | 1 << rule as u32);
    }

    /// Runs the checks of a rule, unless the stored object breaks it too.
    pub(super) fn unless_stored(&self, rule: Tightened, checks: impl FnOnce()) {
        let bit = 1 << rule as u32;
        if self.run.waived & bit == 0 && !self.passes(checks) {
            self.run.broken.set(self.run.broken.get() | bit);
        }
    }
}
