//! The version at which a hook sees a request, and the way of its objects there and back.

use super::rule::Rule;
use crate::admission::{Attributes, Context};
use crate::api::{ApiType, Catalog};
use crate::object::{GroupVersionKind, GroupVersionResource, Text, Value};

/// A match: at the request's own version, which is the default, or at an equivalent one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Matched(Option<Equivalent>);

#[derive(Clone, Debug)]
enum Equivalent {
    Known {
        own: Box<ApiType>,
        theirs: Box<ApiType>,
    },
    /// The rule names another version of a resource whose versions are not known.
    Guessed(Box<GroupVersionResource>),
}

/// A conversion that admitd lacks. The hook's failure policy decides.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("admitd cannot convert {resource} from {from} to {to}, as matchPolicy Equivalent requires: {cause}")]
pub(crate) struct ConversionError {
    resource: String,
    from: Text,
    to: Text,
    cause: String,
}

impl ConversionError {
    fn new(from: &GroupVersionResource, to: &GroupVersionResource, cause: impl ToString) -> Box<Self> {
        let resource = from.qualified();
        let cause = cause.to_string();
        Box::new(Self { resource, from: from.version.clone(), to: to.version.clone(), cause })
    }
}

impl Matched {
    /// The first equivalent of a resource that the rule names.
    pub(super) fn equivalent(
        rule: &Rule,
        resource: &GroupVersionResource,
        subresource: &str,
        catalog: &Catalog,
    ) -> Option<Self> {
        let equivalent = match catalog.by_resource(resource, subresource) {
            Some(own) => {
                let mut others = catalog.equivalents(resource, subresource);
                let theirs = others.find(|other| rule.names_version(&other.resource))?;
                Equivalent::Known { own: own.clone().into(), theirs: theirs.clone().into() }
            }
            None => {
                let version = rule.version_in(&resource.group)?.clone();
                Equivalent::Guessed(GroupVersionResource { version, ..resource.clone() }.into())
            }
        };
        Some(Self(Some(equivalent)))
    }

    pub(crate) fn is_own_version(&self) -> bool {
        self.0.is_none()
    }

    /// A guess is reason to ask the failure policy, but never to leave a request out.
    pub(super) fn is_guess(&self) -> bool {
        matches!(&self.0, Some(Equivalent::Guessed(_)))
    }

    /// The resource that the hook is told of.
    pub(crate) fn resource<'a>(&'a self, request: &'a Attributes) -> &'a GroupVersionResource {
        match &self.0 {
            None => &request.resource,
            Some(Equivalent::Known { theirs, .. }) => &theirs.resource,
            Some(Equivalent::Guessed(resource)) => resource,
        }
    }

    /// The kind that the hook is told of.
    pub(crate) fn kind<'a>(&'a self, request: &'a Attributes) -> &'a GroupVersionKind {
        match &self.0 {
            Some(Equivalent::Known { theirs, .. }) => &theirs.kind,
            _ => &request.kind,
        }
    }

    /// The schema of the object as the hook sees it, by which its patch is normalised.
    pub(crate) fn api_type<'a>(&'a self, context: &'a Context) -> Option<&'a ApiType> {
        match &self.0 {
            Some(Equivalent::Known { theirs, .. }) => Some(theirs),
            _ => context.api_type(),
        }
    }

    /// The object and the old object, as the hook sees them.
    pub(crate) fn objects(&self, request: &Attributes) -> Result<(Value, Value), Box<ConversionError>> {
        let objects = (request.object.clone(), request.old_object.clone());
        match &self.0 {
            None => Ok(objects),
            Some(Equivalent::Known { own, theirs }) => {
                Ok((convert(objects.0, own, theirs)?, convert(objects.1, own, theirs)?))
            }
            Some(Equivalent::Guessed(theirs)) => {
                Err(ConversionError::new(&request.resource, theirs, "the state has no CRD for the resource"))
            }
        }
    }

    /// An object that the hook has changed, at the request's version again.
    pub(crate) fn convert_back(&self, object: Value) -> Result<Value, Box<ConversionError>> {
        match &self.0 {
            Some(Equivalent::Known { own, theirs }) => convert(object, theirs, own),
            _ => Ok(object),
        }
    }
}

fn convert(object: Value, from: &ApiType, to: &ApiType) -> Result<Value, Box<ConversionError>> {
    if object.is_null() {
        return Ok(object);
    }
    let needs_webhook = || ConversionError::new(&from.resource, &to.resource, "its CRD converts by webhook");
    from.convert(object, to).ok_or_else(needs_webhook)
}
