//! Checks a namespace's labels, and warns about the Pods that a stricter level would refuse.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use super::PodSecurity;
use super::policy::{Mode, Policy, Standard, labels_of};
use crate::admission::{Attributes, Context, Operation, Status, Verdict};
use crate::object::{Value, quote};
use crate::state::kind::POD;
use crate::state::{LiveError, Origin, Store, Stored};

/// The look at existing Pods ends after this many, this long, or half the request's remaining time.
const MAX_PODS: usize = 3000;
const MAX_TIME: Duration = Duration::from_secs(1);

impl PodSecurity {
    pub(super) async fn validate_namespace(&self, request: &Attributes, context: &mut Context) -> Verdict {
        let (policy, faults) = self.configuration.defaults.of_namespace(&request.object);
        let (old_policy, old_faults) = self.configuration.defaults.of_namespace(&request.old_object);
        // Bad labels that were there before must not block every other edit.
        if !faults.is_empty() && faults != old_faults {
            return Err(Status::invalid(&request.kind, &request.name, &faults).into());
        }
        let (new, old) = (policy.enforce, old_policy.enforce);
        let updates = request.operation == Operation::Update;
        if updates && (new.allows_all() || (new.version == old.version && new.level <= old.level)) {
            return Ok(());
        }
        if self.configuration.exempt_namespaces.contains(request.namespace.as_str()) {
            self.warn_of_exemption(&request.object, policy, context);
        } else if updates {
            self.warn_of_existing_pods(request.object.name(), new, context).await;
        }
        Ok(())
    }

    fn warn_of_exemption(&self, namespace: &Value, policy: Policy, context: &mut Context) {
        let in_effect = |policy: Policy| policy.standards().map(Standard::in_effect);
        if policy.allows_all() || in_effect(policy) == in_effect(self.configuration.defaults) {
            return;
        }
        let label = labels_of(namespace);
        let ignored: Vec<_> = (Mode::ALL.map(Mode::keys).into_iter().zip(policy.standards()))
            .filter(|(keys, standard)| !standard.allows_all() && keys.iter().any(|key| label(key).is_some()))
            .map(|([mode, _], standard)| format!("{mode}={standard}"))
            .collect();
        context.warn(format!(
            "namespace {} is exempt from Pod Security, and the policy ({}) will be ignored",
            quote(namespace.name()),
            ignored.join(", ")
        ));
    }

    /// A cluster's Pods are read live, since another plugin's cache may hold only parts of them.
    async fn pods_in(&self, namespace: &str, store: &Store) -> Result<Vec<Arc<Stored>>, LiveError> {
        let mut pods = store.list(&POD.key, namespace);
        if let Some(cluster) = &self.cluster {
            pods.retain(|pod| *pod.origin() != Origin::Cluster);
            pods.extend(cluster.list_untrimmed(&POD, namespace).await?);
            pods.sort_by(|a, b| a.name().cmp(b.name()));
            pods.dedup_by(|a, b| a.name() == b.name());
        }
        Ok(pods)
    }

    async fn warn_of_existing_pods(&self, namespace: &str, standard: Standard, context: &mut Context) {
        let now = Instant::now();
        let allowance = context.deadline().map_or(MAX_TIME, |end| MAX_TIME.min(end.duration_since(now) / 2));
        let listed = timeout_at(now + allowance, self.pods_in(namespace, context.store())).await;
        let mut pods = match listed.unwrap_or_else(|_| Err(LiveError("timed out".into()))) {
            Ok(pods) => pods,
            Err(error) => {
                tracing::warn!(namespace, %error, "cannot list Pods");
                return context.warn("failed to list pods while checking new PodSecurity enforce level");
            }
        };
        pods.retain(|pod| !self.configuration.exempts_runtime_class_of(pod));

        // A controller's Pods are alike, so one of each goes before the rest.
        let mut controllers = HashSet::new();
        let (distinct, replicas): (Vec<_>, Vec<_>) =
            pods.iter().partition(|pod| controller_of(pod).is_none_or(|uid| controllers.insert(uid)));
        let (mut checked, mut by_reasons) = (0, BTreeMap::<String, Vec<&str>>::new());
        for pod in distinct.into_iter().chain(replicas).take(MAX_PODS) {
            if let Some(reasons) = self.checks.reasons(standard, pod) {
                by_reasons.entry(reasons).or_default().push(pod.name());
            }
            checked += 1;
            if now.elapsed() >= allowance {
                break;
            }
        }

        if checked < pods.len() {
            context.warn(format!(
                "new PodSecurity enforce level only checked against the first {checked} of {} existing pods",
                pods.len()
            ));
        }
        if !by_reasons.is_empty() {
            context.warn(format!(
                "existing pods in namespace {} violate the new PodSecurity enforce level \"{standard}\"",
                quote(namespace)
            ));
        }
        let mut lines: Vec<_> = by_reasons.iter().map(|(reasons, names)| summary(names, reasons)).collect();
        lines.sort();
        lines.into_iter().for_each(|line| context.warn(line));
    }
}

fn controller_of(pod: &Value) -> Option<&str> {
    let mut owners = pod["metadata"]["ownerReferences"].items().iter();
    owners.find(|owner| owner["controller"].is_true()).map(|owner| owner["uid"].text())
}

fn summary(names: &[&str], reasons: &str) -> String {
    let first = names.iter().min().copied().unwrap_or_default();
    match names.len().saturating_sub(1) {
        0 => format!("{first}: {reasons}"),
        1 => format!("{first} (and 1 other pod): {reasons}"),
        others => format!("{first} (and {others} other pods): {reasons}"),
    }
}
