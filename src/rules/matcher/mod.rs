//! Which requests a webhook, a policy or a binding applies to, and at which version it sees them.
//!
//! A dispatcher keeps its hooks in an [`Index`]. For a request with candidates it loads the [`Surroundings`]
//! once, asks each candidate's [`Matcher`], and converts the objects with the [`Matched`] that comes back.

mod exempt;
mod index;
mod rule;
mod surroundings;
#[cfg(test)]
mod tests;
mod version;

use std::fmt;

pub(crate) use exempt::{configures_admission, is_policy_or_binding, is_review};
pub(crate) use index::Index;
use rule::Rule;
pub(crate) use surroundings::Surroundings;
pub(crate) use version::{ConversionError, Matched};

use crate::admission::{Attributes, Operation, Status, Target};
use crate::api::Catalog;
use crate::object::{Selector, SelectorError, Text, Value};

/// Compiled rules, selectors and match policy.
#[derive(Debug)]
pub(crate) struct Matcher {
    /// None matches every resource, as a binding without rules does.
    rules: Option<Vec<Rule>>,
    excluded: Vec<Rule>,
    equivalent: bool,
    namespace_selector: Result<Selector, SelectorError>,
    object_selector: Result<Selector, SelectorError>,
}

/// What a matcher says of a request.
#[derive(Debug)]
pub(crate) enum Match {
    Yes(Matched),
    No(Miss),
    /// The rules match and no selector rules the request out, but one could not be evaluated.
    /// A webhook answers with this status; a policy puts its message in one of its own.
    Failed(Box<Status>),
}

/// Why a request is not matched. It prints as the detail of a skipped step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Miss {
    Rules,
    Excluded,
    NamespaceSelector,
    ObjectSelector,
}

impl fmt::Display for Miss {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Rules => "no rule matches the request",
            Self::Excluded => "excludeResourceRules matches the request",
            Self::NamespaceSelector => "namespaceSelector does not match the namespace's labels",
            Self::ObjectSelector => "objectSelector does not match the object's labels",
        })
    }
}

impl Matcher {
    /// Compiles one entry of `webhooks`, which `path` names in faults.
    pub(crate) fn for_webhook(webhook: &Value, path: &str, faults: &mut Vec<String>) -> Self {
        let rules = Rule::compile_all(webhook, "rules", path, faults);
        Self::new(Some(rules), Vec::new(), webhook, path, faults)
    }

    /// Compiles a policy's `matchConstraints` or a binding's `matchResources`. Null matches everything.
    pub(crate) fn for_policy(resources: &Value, path: &str, faults: &mut Vec<String>) -> Self {
        let rules = Rule::compile_all(resources, "resourceRules", path, faults);
        let excluded = Rule::compile_all(resources, "excludeResourceRules", path, faults);
        Self::new(Some(rules).filter(|rules| !rules.is_empty()), excluded, resources, path, faults)
    }

    fn new(
        rules: Option<Vec<Rule>>,
        excluded: Vec<Rule>,
        source: &Value,
        path: &str,
        faults: &mut Vec<String>,
    ) -> Self {
        let policy = source["matchPolicy"].as_str().unwrap_or("Equivalent");
        if !matches!(policy, "Equivalent" | "Exact") {
            faults.push(format!("{path}.matchPolicy: must be Equivalent or Exact"));
        }
        let mut selector = |field: &str| match &source[field] {
            Value::Null => Ok(Selector::default()),
            given => {
                let selector = Selector::compile(given);
                if let Err(cause) = &selector {
                    faults.push(format!("{path}.{field}: {cause}"));
                }
                selector
            }
        };
        Self {
            rules,
            excluded,
            equivalent: policy != "Exact",
            namespace_selector: selector("namespaceSelector"),
            object_selector: selector("objectSelector"),
        }
    }

    /// Judges the request as it now stands. A selector's error counts only if all else matches.
    pub(crate) fn check(&self, request: &Attributes, surroundings: &Surroundings) -> Match {
        let catalog = surroundings.catalog();
        let matched = match &self.rules {
            Some(rules) => self.first_match(rules, request, catalog),
            None => Some(Matched::default()),
        };
        let Some(matched) = matched else { return Match::No(Miss::Rules) };
        if !self.excluded.is_empty()
            && self.first_match(&self.excluded, request, catalog).is_some_and(|found| !found.is_guess())
        {
            return Match::No(Miss::Excluded);
        }
        match (self.selects_namespace(request, surroundings), self.selects_object(request)) {
            (Ok(false), _) => Match::No(Miss::NamespaceSelector),
            (_, Ok(false)) => Match::No(Miss::ObjectSelector),
            (Err(status), _) | (_, Err(status)) => Match::Failed(status),
            (Ok(true), Ok(true)) => Match::Yes(matched),
        }
    }

    /// Whether some request of this class could match.
    pub(crate) fn may_match(&self, target: &Target, catalog: &Catalog) -> bool {
        let Target { operation, resource, subresource, .. } = *target;
        let namespaced = (catalog.by_resource(resource, "")).map(|api_type| api_type.namespaced);
        let names_endpoint = |rule: &Rule| {
            rule.covers(operation, resource, subresource)
                && (rule.names_version(resource)
                    || self.equivalent && Matched::equivalent(rule, resource, subresource, catalog).is_some())
        };
        let could_match = |rule: &Rule| {
            namespaced.is_none_or(|namespaced| rule.has_scope(namespaced)) && names_endpoint(rule)
        };
        let always_excludes = |rule: &Rule| {
            !rule.has_names()
                && namespaced.is_some_and(|namespaced| rule.has_scope(namespaced) && names_endpoint(rule))
        };
        self.rules.as_ref().is_none_or(|rules| rules.iter().any(could_match))
            && !self.excluded.iter().any(always_excludes)
    }

    /// A rule for the request's own version wins over an earlier one for an equivalent.
    fn first_match(&self, rules: &[Rule], request: &Attributes, catalog: &Catalog) -> Option<Matched> {
        let Attributes { operation, resource, subresource, .. } = request;
        let is_namespaced = !request.namespace.is_empty() && !resource.is("", "namespaces");
        let mut applicable = rules.iter().filter(|rule| {
            rule.covers(*operation, resource, subresource)
                && rule.has_scope(is_namespaced)
                && rule.has_name(&request.name)
        });
        if applicable.clone().any(|rule| rule.names_version(resource)) {
            Some(Matched::default())
        } else if self.equivalent {
            applicable.find_map(|rule| Matched::equivalent(rule, resource, subresource, catalog))
        } else {
            None
        }
    }

    fn selects_namespace(
        &self,
        request: &Attributes,
        surroundings: &Surroundings,
    ) -> Result<bool, Box<Status>> {
        let is_namespace = request.resource.resource == "namespaces";
        if request.namespace.is_empty() && !is_namespace {
            return Ok(true);
        }
        let selector = self.namespace_selector.as_ref().map_err(Status::internal)?;
        if selector.is_everything() {
            return Ok(true);
        }
        // A Namespace that is being written is judged by the labels that it is to have.
        let written = matches!(request.operation, Operation::Create | Operation::Update);
        if is_namespace && written && request.subresource.is_empty() {
            return Ok(selector.matches(request.object.labels()));
        }
        Ok(selector.matches(surroundings.namespace_labels(request)?))
    }

    fn selects_object(&self, request: &Attributes) -> Result<bool, Box<Status>> {
        let selector = self.object_selector.as_ref().map_err(Status::internal)?;
        // The options of a connect cannot have labels, which is not the same as having none.
        let selected = |object: &Value| {
            request.operation != Operation::Connect && !object.is_null() && selector.matches(object.labels())
        };
        Ok(selector.is_everything() || selected(&request.object) || selected(&request.old_object))
    }

    /// The plurals that the rules name; none if they match any.
    fn plurals(&self) -> Option<Vec<&Text>> {
        let plurals: Vec<_> = self.rules.as_ref()?.iter().flat_map(Rule::plurals).collect();
        plurals.iter().all(|plural| *plural != "*").then_some(plurals)
    }
}
