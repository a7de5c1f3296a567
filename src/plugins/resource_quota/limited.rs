//! `limitedResources`: names and scopes that may be used only where a quota covers them.

use std::sync::Arc;

use serde::Deserialize;

use super::assess::{Assessment, listed};
use crate::admission::{Attributes, Status, Verdict};
use crate::api::quota::{Evaluator, Measure, Quota, QuotaScope};
use crate::object::{GroupVersionResource, Text, Value};
use crate::plugins::{Setup, SetupError};
use crate::state::Stored;

/// The kinds and versions that the configuration has had.
const KINDS: [(&str, &str); 3] = [
    ("apiserver.config.k8s.io/v1", "ResourceQuotaConfiguration"),
    ("resourcequota.admission.k8s.io/v1beta1", "Configuration"),
    ("resourcequota.admission.k8s.io/v1alpha1", "Configuration"),
];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Configuration {
    api_version: String,
    kind: String,
    limited_resources: Option<Vec<Entry>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    api_group: Option<Text>,
    resource: Text,
    match_contains: Option<Vec<Text>>,
    match_scopes: Option<Vec<Value>>,
}

#[derive(Default)]
pub(super) struct Limited {
    /// A group, a resource, and a piece of the names that are limited for it.
    fragments: Vec<(Text, Text, Text)>,
    /// As in Kubernetes, these hold for every resource, whichever their entry names.
    scopes: Vec<QuotaScope>,
}

impl Limited {
    pub(super) fn configured(setup: &Setup) -> Result<Self, SetupError> {
        let Some(document) = setup.configuration::<Value>()?.filter(|document| !document.is_null()) else {
            return Ok(Self::default());
        };
        Self::read(&document).map_err(|cause| setup.invalid(cause))
    }

    pub(super) fn read(document: &Value) -> Result<Self, String> {
        let configuration: Configuration = document.decode()?;
        if !KINDS.contains(&(&configuration.api_version, &configuration.kind)) {
            let [(version, kind), ..] = KINDS;
            return Err(format!("expected apiVersion {version} and kind {kind}"));
        }
        let mut limited = Self::default();
        for (index, entry) in configuration.limited_resources.into_iter().flatten().enumerate() {
            if entry.resource.is_empty() {
                return Err(format!("limitedResources[{index}].resource: Required value"));
            }
            let group = entry.api_group.unwrap_or_default();
            let fragments = entry.match_contains.into_iter().flatten();
            limited
                .fragments
                .extend(fragments.map(|fragment| (group.clone(), entry.resource.clone(), fragment)));
            for scope in entry.match_scopes.iter().flatten().map(QuotaScope::selected) {
                if let Some(fault) = scope.fault() {
                    return Err(format!("limitedResources[{index}].matchScopes: {fault}"));
                }
                limited.scopes.push(scope);
            }
        }
        Ok(limited)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.fragments.is_empty() && self.scopes.is_empty()
    }

    fn fragments_for(&self, resource: &GroupVersionResource) -> impl Iterator<Item = &str> {
        let entries = self.fragments.iter().filter(|(group, plural, _)| resource.is(group, plural));
        entries.map(|(.., fragment)| fragment.as_str())
    }

    pub(super) fn concerns(&self, resource: &GroupVersionResource, measure: Measure) -> bool {
        self.fragments_for(resource).next().is_some()
            || self.scopes.iter().any(|scope| scope.subject() == measure)
    }

    /// Refuses a request that uses a limited name or scope without a quota for it.
    pub(super) fn require_cover(
        &self,
        request: &Attributes,
        evaluator: &Evaluator,
        assessment: &Assessment,
        quotas: &[Arc<Stored>],
    ) -> Verdict {
        let is_limited =
            |name: &str| self.fragments_for(&request.resource).any(|fragment| name.contains(fragment));
        let is_covered = |name: &str| {
            assessment.demands.iter().any(|demand| demand.quota.compiled::<Quota>().hard.contains_key(name))
        };
        let used = assessment.usage.iter().filter(|(_, amount)| !amount.is_zero()).map(|(name, _)| name);
        let names = listed(used.filter(|name| is_limited(name) && !is_covered(name)));
        if !names.is_empty() {
            return Err(
                Status::forbidden(request, format_args!("insufficient quota to consume: {names}")).into()
            );
        }

        // One scope of the same name that holds the object is cover, even if the rest of its quota does not apply.
        let holds = |scope: &QuotaScope| evaluator.in_scope(&request.object, scope);
        let has_cover = |limited: &QuotaScope| {
            let covers = |scope: &QuotaScope| scope.name == limited.name && holds(scope);
            quotas.iter().any(|quota| quota.compiled::<Quota>().scopes.iter().any(covers))
        };
        let scopes: Vec<String> = self
            .scopes
            .iter()
            .filter(|scope| holds(scope) && !has_cover(scope))
            .map(QuotaScope::to_string)
            .collect();
        if scopes.is_empty() {
            return Ok(());
        }
        Err(Status::unclassified(format!("insufficient quota to match these scopes: [{}]", scopes.join(" ")))
            .into())
    }
}
