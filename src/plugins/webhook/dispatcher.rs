//! What mutating and validating webhooks have in common: their set-up, and what a call's end means.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::call::Caller;
use super::failure::Failure;
use super::hook::{Configuration, Hook, Hooks};
use super::metrics::Metrics;
use super::reply::{Reply, annotate_under};
use super::selector::Selector;
use crate::admission::{Attributes, Context, LEFT_OUT, Operation, Outcome, Plugin, Status, Target};
use crate::client::webhook::Users;
use crate::object::{GroupVersionResource, Value, quote};
use crate::plugins::policy::load_static_manifests;
use crate::plugins::{Setup, SetupError};
use crate::rules::conversion::Converter;
use crate::rules::expressions::Evaluator;
use crate::rules::matcher::{Surroundings, configures_admission, is_review};
use crate::state::kind::NAMESPACE;
use crate::state::{CompiledForRelease, Reader, Store};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WebhookAdmissionConfiguration {
    api_version: String,
    kind: String,
    kube_config_file: Option<PathBuf>,
}

/// MutatingAdmissionWebhook or ValidatingAdmissionWebhook.
pub(super) struct Dispatcher<const MUTATING: bool> {
    configurations: Reader,
    namespaces: Reader,
    evaluator: Evaluator,
    converter: Converter,
    cluster_rules: bool,
    has_static_manifests: bool,
    sees_reviews: bool,
    leave_out: bool,
    dry_runs: bool,
    pub(super) caller: Caller,
}

impl<const MUTATING: bool> Plugin for Dispatcher<MUTATING> {
    fn handles(&self, _operation: Operation) -> bool {
        true
    }

    fn covers(&self, target: &Target) -> bool {
        (self.sees_reviews || !is_review(target.resource))
            && (self.has_static_manifests || !configures_admission(target.resource))
    }

    fn has_work(&self, target: &Target, store: &Store) -> bool {
        let hooks = store.derived::<Hooks<MUTATING>>();
        let catalog = store.catalog();
        self.candidates(&hooks, target.resource, false)
            .any(|(_, hook)| hook.matcher.may_match(target, &catalog))
    }
}

impl<const MUTATING: bool> Dispatcher<MUTATING> {
    pub(super) fn new(setup: &Setup) -> Result<Self, SetupError> {
        let settings = &setup.shared.settings;
        let metrics = Metrics::new(&setup.shared.meter, if MUTATING { "admit" } else { "validating" });
        let plugin = if MUTATING { "MutatingAdmissionWebhook" } else { "ValidatingAdmissionWebhook" };
        let kinds = vec![Configuration::<MUTATING>::KIND];
        let has_static_manifests = load_static_manifests(
            setup,
            plugin,
            kinds,
            "WebhookAdmissionConfiguration",
            &["kubeConfigFile"],
        )?;
        Ok(Self {
            configurations: setup.compiled::<Configuration<MUTATING>>(),
            namespaces: setup.reader_of(NAMESPACE, &["metadata.labels"]),
            evaluator: Evaluator::new(setup, "webhook", if MUTATING { "admit" } else { "validate" }),
            converter: settings.webhooks.converter(!settings.leave_out_webhooks),
            cluster_rules: setup.cluster_rules,
            has_static_manifests,
            sees_reviews: !setup.gate("ExcludeAdmissionWebhookVirtualResources"),
            leave_out: settings.leave_out_webhooks,
            dry_runs: settings.webhooks_as_dry_runs,
            caller: Caller {
                mutating: MUTATING,
                users: users(setup)?,
                settings: settings.webhooks.clone(),
                metrics,
            },
        })
    }

    /// The state's webhooks, if any of them could concern the request.
    pub(super) fn hooks(&self, request: &Attributes, context: &Context) -> Option<Arc<Hooks<MUTATING>>> {
        let store = context.store();
        let hooks = self.configurations.has_any(store).then(|| store.derived::<Hooks<MUTATING>>())?;
        let any = self.candidates(&hooks, &request.resource, context.explains()).next().is_some();
        any.then_some(hooks)
    }

    /// Each with its position among all.
    pub(super) fn candidates<'a>(
        &self,
        hooks: &'a Hooks<MUTATING>,
        resource: &GroupVersionResource,
        explain: bool,
    ) -> impl Iterator<Item = (usize, &'a Hook)> + use<'a, MUTATING> {
        let cluster_rules = self.cluster_rules;
        let static_only = configures_admission(resource);
        (hooks.0.candidates(resource, explain)).filter_map(move |(position, listed)| {
            let counts = if static_only { listed.is_static } else { cluster_rules || !listed.from_cluster };
            counts.then_some((position, &*listed.hook))
        })
    }

    pub(super) async fn selector(&self, request: &Attributes, context: &Context) -> Selector<'_> {
        let surroundings = Surroundings::load(&self.namespaces, request, context.store()).await;
        Selector {
            surroundings,
            runner: self.evaluator.runner(context),
            conversions: self.converter.for_request(context),
            mutating: MUTATING,
            leave_out: self.leave_out,
            dry_runs: self.dry_runs,
        }
    }

    /// Counts, logs and explains the end of a call. The result is the denial, if there is one.
    pub(super) fn conclude(&self, end: End, request: &Attributes, context: &mut Context) -> Option<Status> {
        let End { hook, index, took, result } = end;
        self.caller.metrics.observe(hook, request.operation, took, result.as_ref().err());
        let is_own_text = matches!(result, Err(Failure::Call { quotes_reply: false, .. }));
        let (outcome, detail, denial, change) = match result {
            Ok(Passed { detail, change }) => (Outcome::Passed, detail, None, change),
            Err(Failure::Denied(status) | Failure::Refused(status)) => {
                (Outcome::Denied, status.message.clone(), Some(*status), None)
            }
            Err(Failure::Call { cause, quotes_reply, .. }) => {
                let is_hidden = quotes_reply && context.hides_text(request);
                tracing::warn!(
                    webhook = &*hook.name,
                    failed_open = hook.fails_open,
                    cause = if is_hidden { LEFT_OUT } else { &cause },
                    "webhook call failed"
                );
                let message = format!("failed calling webhook {}: {cause}", quote(&hook.name));
                if hook.fails_open {
                    let family = if MUTATING { "failed-open.mutation" } else { "failed-open.validating" };
                    let key = annotation_key(family, index, context);
                    context.annotate(key, &*hook.name);
                    (Outcome::FailedOpen, message, None, None)
                } else {
                    let status = Status::internal(message);
                    (Outcome::Denied, status.message.clone(), Some(status), None)
                }
            }
        };
        if is_own_text {
            context.vouch_for(&detail, request);
        }
        if let Some(step) = context.step(&hook.name, outcome, detail) {
            step.duration = took;
            if let Some((before, after)) = &change {
                step.compare(before, after);
            }
        }
        denial
    }
}

fn users(setup: &Setup) -> Result<Users, SetupError> {
    let Some(given) = setup.configuration::<WebhookAdmissionConfiguration>()? else {
        return Ok(Users::default());
    };
    match (given.api_version.as_str(), given.kind.as_str()) {
        ("apiserver.config.k8s.io/v1", "WebhookAdmissionConfiguration")
        | ("apiserver.config.k8s.io/v1alpha1", "WebhookAdmission") => {}
        _ => {
            return Err(
                setup.invalid("expected a WebhookAdmissionConfiguration of apiserver.config.k8s.io/v1")
            );
        }
    }
    let Some(path) = given.kube_config_file.filter(|path| !path.as_os_str().is_empty()) else {
        return Ok(Users::default());
    };
    if !path.is_absolute() {
        return Err(setup.invalid("kubeConfigFile: must be an absolute file path"));
    }
    Users::read(&path).map_err(|cause| setup.invalid(format_args!("kubeConfigFile: {cause}")))
}

/// How a call ended.
pub(super) struct End<'a> {
    pub(super) hook: &'a Hook,
    /// Its number in audit annotations.
    pub(super) index: usize,
    pub(super) took: Duration,
    pub(super) result: Result<Passed, Failure>,
}

/// What the step of a webhook that allowed the request tells.
#[derive(Default)]
pub(super) struct Passed {
    pub(super) detail: String,
    /// The object before and after a patch.
    pub(super) change: Option<(Value, Value)>,
}

/// Takes a reply's warnings and audit annotations, which count even if it denies the request.
pub(super) fn record_reply(hook: &Hook, reply: &Reply, context: &mut Context) -> Result<(), Failure> {
    annotate_under(&hook.name, &reply.response["auditAnnotations"], context);
    reply.response["warnings"].items().iter().for_each(|warning| context.warn(warning.text()));
    reply.denial(&hook.name).map_or(Ok(()), |status| Err(Failure::Denied(status.into())))
}

pub(super) fn annotation_key(family: &str, index: usize, context: &mut Context) -> String {
    let round = u8::from(context.reinvocation().is_second_pass());
    format!("{family}.webhook.admission.k8s.io/round_{round}_index_{index}")
}
