//! AlwaysAdmit passes every request on to the next plugin, and AlwaysDeny refuses every one.

use async_trait::async_trait;

use super::Registration;
use crate::admission::{
    Attributes, Context, Mutating, Operation, Plugin, Status, Target, Validating, Verdict,
};
use crate::state::Store;

pub(super) fn admit_registration() -> Registration {
    Registration::both("AlwaysAdmit", |_| Ok(Always::Admit)).off_by_default()
}

pub(super) fn deny_registration() -> Registration {
    Registration::both("AlwaysDeny", |_| Ok(Always::Deny)).off_by_default()
}

enum Always {
    Admit,
    Deny,
}

impl Always {
    fn verdict(&self, request: &Attributes) -> Verdict {
        match self {
            Self::Admit => Ok(()),
            Self::Deny => {
                Err(Status::forbidden(request, "admission control is denying all modifications").into())
            }
        }
    }
}

impl Plugin for Always {
    fn handles(&self, _: Operation) -> bool {
        true
    }

    fn has_work(&self, _: &Target, _: &Store) -> bool {
        matches!(self, Self::Deny)
    }
}

#[async_trait]
impl Mutating for Always {
    async fn admit(&self, request: &mut Attributes, _: &mut Context) -> Verdict {
        self.verdict(request)
    }
}

#[async_trait]
impl Validating for Always {
    async fn validate(&self, request: &Attributes, _: &mut Context) -> Verdict {
        self.verdict(request)
    }
}
