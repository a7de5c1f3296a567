//! Webhook configurations, compiled as they load.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::line::Line;
use super::review::Version;
use crate::api::{Age, Release, expressions};
use crate::client::webhook::Endpoint;
use crate::object::{Text, Value};
use crate::rules::expressions::Conditions;
use crate::rules::matcher::{Index, Matcher};
use crate::state::{CompiledForRelease, Derived, Kind, Origin, Store};

const GROUP: &str = "admissionregistration.k8s.io";
const DEFAULT_TIMEOUT_SECONDS: i64 = 10;
const LONGEST_TIMEOUT_SECONDS: i64 = 30;

/// One entry of `webhooks`.
pub(super) struct Hook {
    pub(super) name: Arc<str>,
    /// The name of the object that lists it.
    pub(super) configuration: Text,
    pub(super) matcher: Matcher,
    pub(super) conditions: Option<Arc<Conditions>>,
    pub(super) fails_open: bool,
    pub(super) reinvocable: bool,
    pub(super) side_effects: SideEffects,
    pub(super) timeout: Duration,
    /// None if it takes no version that admitd writes.
    pub(super) version: Option<Version>,
    pub(super) endpoint: Result<Endpoint, String>,
    /// Made for the first call, and gone with the configuration.
    pub(super) line: OnceLock<Result<Line, String>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SideEffects {
    None,
    NoneOnDryRun,
    /// `Some` or `Unknown`, which only an object from before Kubernetes 1.22 has.
    Always,
}

impl Hook {
    fn compile(
        source: &Value,
        configuration: &str,
        path: &str,
        release: &Release,
        faults: &mut Vec<String>,
    ) -> Self {
        let name = source["name"].text();
        let matcher = Matcher::for_webhook(source, path, faults);
        let environment = expressions::environment(release.libraries(Age::Stored), false);
        let conditions = Conditions::compile(source, name, &environment, path, faults);
        let mut require = |holds: bool, fault: &str| {
            if !holds {
                faults.push(format!("{path}.{fault}"));
            }
        };
        require(!name.is_empty(), "name: required");
        let failure_policy = source["failurePolicy"].as_str().unwrap_or("Fail");
        require(matches!(failure_policy, "Fail" | "Ignore"), "failurePolicy: must be Fail or Ignore");
        let reinvocation = source["reinvocationPolicy"].as_str().unwrap_or("Never");
        require(
            matches!(reinvocation, "Never" | "IfNeeded"),
            "reinvocationPolicy: must be Never or IfNeeded",
        );
        let side_effects = match source["sideEffects"].text() {
            "None" => SideEffects::None,
            "NoneOnDryRun" => SideEffects::NoneOnDryRun,
            other => {
                require(matches!(other, "Some" | "Unknown"), "sideEffects: must be None or NoneOnDryRun");
                SideEffects::Always
            }
        };
        let given = source["timeoutSeconds"].as_i64().unwrap_or(DEFAULT_TIMEOUT_SECONDS);
        let seconds = given.clamp(1, LONGEST_TIMEOUT_SECONDS);
        require(seconds == given, "timeoutSeconds: must be between 1 and 30");
        let version =
            source["admissionReviewVersions"].items().iter().find_map(|name| Version::named(name.text()));
        require(version.is_some(), "admissionReviewVersions: must include v1 or v1beta1");
        let endpoint = Endpoint::from_client_config(&source["clientConfig"]);
        faults.extend(endpoint.as_ref().err().map(|fault| format!("{path}.{fault}")));
        Self {
            name: name.into(),
            configuration: configuration.into(),
            matcher,
            conditions,
            fails_open: failure_policy == "Ignore",
            reinvocable: reinvocation == "IfNeeded",
            side_effects,
            timeout: Duration::from_secs(seconds.unsigned_abs()),
            version,
            endpoint,
            line: OnceLock::new(),
        }
    }
}

/// A MutatingWebhookConfiguration or a ValidatingWebhookConfiguration.
pub(super) struct Configuration<const MUTATING: bool>(Vec<Arc<Hook>>);

impl<const MUTATING: bool> CompiledForRelease for Configuration<MUTATING> {
    const KIND: Kind = if MUTATING {
        Kind::new(GROUP, "v1", "MutatingWebhookConfiguration", "mutatingwebhookconfigurations")
    } else {
        Kind::new(GROUP, "v1", "ValidatingWebhookConfiguration", "validatingwebhookconfigurations")
    };

    fn compile_for(object: &Value, release: &'static Release, faults: &mut Vec<String>) -> Self {
        // Nearly every default was another then.
        if object["apiVersion"].text().ends_with("/v1beta1") {
            faults.push(format!("apiVersion: must be {GROUP}/v1"));
        }
        let compile = |(index, source)| {
            Arc::new(Hook::compile(source, object.name(), &format!("webhooks[{index}]"), release, faults))
        };
        Self(object["webhooks"].items().iter().enumerate().map(compile).collect())
    }
}

/// All webhooks of one phase: the static ones first, then by configuration name, and then as listed.
pub(super) struct Hooks<const MUTATING: bool>(pub(super) Index<Listed>);

pub(super) struct Listed {
    pub(super) hook: Arc<Hook>,
    pub(super) from_cluster: bool,
    pub(super) is_static: bool,
}

impl<const MUTATING: bool> Derived for Hooks<MUTATING> {
    const SOURCES: &'static [Kind] = &[Configuration::<MUTATING>::KIND];

    fn derive(store: &Store) -> Self {
        let mut listed = Vec::new();
        for object in store.all(&Configuration::<MUTATING>::KIND.key) {
            let from_cluster = *object.origin() == Origin::Cluster;
            let is_static = object.origin().is_static();
            let configuration = object.compiled_for::<Configuration<MUTATING>>(store.release());
            listed.extend(configuration.0.iter().map(|hook| Listed {
                hook: hook.clone(),
                from_cluster,
                is_static,
            }));
        }
        listed.sort_by_key(|listed| !listed.is_static);
        Self(Index::new(listed, |listed| &listed.hook.matcher))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::document;

    #[test]
    fn names_each_field_that_kubernetes_would_refuse() {
        let webhook = document!({
            "failurePolicy": "ignore", "reinvocationPolicy": "Always", "timeoutSeconds": 31,
            "admissionReviewVersions": ["v2"], "clientConfig": {},
        });
        let mut faults = Vec::new();
        let hook = Hook::compile(&webhook, "c", "webhooks[0]", Release::for_tests(), &mut faults);
        let fields: Vec<_> = faults.iter().map(|fault| fault.split(['.', ':']).nth(1).unwrap()).collect();
        let expected = "name failurePolicy reinvocationPolicy sideEffects timeoutSeconds admissionReviewVersions clientConfig";
        assert_eq!(fields.join(" "), expected);
        assert!(!hook.fails_open, "an unknown policy fails closed");
    }
}
