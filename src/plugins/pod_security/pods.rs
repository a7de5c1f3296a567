//! Judges a Pod, or a workload's template, by its namespace's policy.

use std::collections::HashMap;

use super::PodSecurity;
use super::policy::{Mode, Policy, Standard};
use crate::admission::{Attributes, Context, Operation, Status, Verdict};
use crate::object::{GroupVersionResource, Value, quote};
use crate::plugins::framework::faults::aggregate;

const ENFORCED: &str = "pod-security.kubernetes.io/enforce-policy";
const AUDIT_VIOLATIONS: &str = "pod-security.kubernetes.io/audit-violations";
const EXEMPT: &str = "pod-security.kubernetes.io/exempt";
const ERROR: &str = "pod-security.kubernetes.io/error";

/// Where a workload keeps its Pod template.
pub(super) fn template_path(resource: &GroupVersionResource) -> Option<&'static [&'static str]> {
    match (resource.group.as_str(), resource.resource.as_str()) {
        ("", "podtemplates") => Some(&["template"]),
        ("", "replicationcontrollers")
        | ("apps", "daemonsets" | "deployments" | "replicasets" | "statefulsets")
        | ("batch", "jobs") => Some(&["spec", "template"]),
        ("batch", "cronjobs") => Some(&["spec", "jobTemplate", "spec", "template"]),
        _ => None,
    }
}

impl PodSecurity {
    pub(super) async fn validate_pod_or_workload(
        &self,
        request: &Attributes,
        context: &mut Context,
    ) -> Verdict {
        if self.configuration.exempt_namespaces.contains(request.namespace.as_str()) {
            return self.exempt("namespace", request, context);
        }
        if self.configuration.exempt_users.contains(request.user.username.as_str()) {
            return self.exempt("user", request, context);
        }
        let path = template_path(&request.resource);
        let is_pod = path.is_none();
        let namespace = match self.namespaces.find(context.store(), "", &request.namespace).await {
            Ok(Some(namespace)) => namespace,
            Ok(None) => {
                let cause = Status::not_found("", "namespaces", &request.namespace).message;
                return self.without_namespace(&cause, is_pod, request, context);
            }
            Err(error) => return self.without_namespace(&error.0, is_pod, request, context),
        };

        let (policy, faults) = self.configuration.defaults.of_namespace(&namespace);
        if faults.is_empty() && is_pod && policy.allows_all() {
            context.annotate(ENFORCED, "privileged:latest");
            self.metrics.evaluation(request, Mode::Enforce, policy.enforce, true);
            return Ok(());
        }
        let pod = path.into_iter().flatten().fold(&request.object, |parent, field| &parent[*field]);
        let nothing_to_judge = if is_pod {
            request.operation == Operation::Update && runs_the_same(&pod["spec"], &request.old_object["spec"])
        } else {
            pod.is_null() || (faults.is_empty() && policy.audit.allows_all() && policy.warn.allows_all())
        };
        if nothing_to_judge {
            return Ok(());
        }
        if self.configuration.exempts_runtime_class_of(pod) {
            return self.exempt("runtimeClass", request, context);
        }
        if !faults.is_empty() {
            context.annotate(ERROR, format!("Failed to parse policy: {}", aggregate(&faults)));
            self.metrics.error(request, false);
        }
        self.judge(pod, policy, is_pod, request, context)
    }

    fn exempt(&self, reason: &str, request: &Attributes, context: &mut Context) -> Verdict {
        context.annotate(EXEMPT, reason);
        self.metrics.exemption(request);
        Ok(())
    }

    /// A workload is let through, since nothing is enforced on it anyway.
    fn without_namespace(
        &self,
        cause: &str,
        is_pod: bool,
        request: &Attributes,
        context: &mut Context,
    ) -> Verdict {
        self.metrics.error(request, true);
        let failure = format!("failed to lookup namespace {}", quote(&request.namespace));
        if !is_pod {
            context.annotate(ERROR, format!("{failure}: {cause}"));
            return Ok(());
        }
        let status = Status::internal(failure);
        context.annotate(ERROR, format!("{}: {cause}", status.message));
        Err(status.into())
    }

    fn judge(
        &self,
        pod: &Value,
        policy: Policy,
        enforce: bool,
        request: &Attributes,
        context: &mut Context,
    ) -> Verdict {
        // The modes mostly share a standard, so its result is kept for the next.
        let mut last: Option<(Standard, Option<String>)> = None;
        let mut violations = |mode: Mode, standard: Standard| {
            if !standard.allows_all() {
                last.take_if(|(judged, _)| *judged != standard);
                last.get_or_insert_with(|| (standard, self.checks.describe(standard, pod)));
            }
            let found =
                last.as_ref().filter(|(judged, _)| *judged == standard).and_then(|(_, found)| found.as_ref());
            if mode == Mode::Enforce || found.is_some() {
                self.metrics.evaluation(request, mode, standard, found.is_none());
            }
            let verb = if mode == Mode::Enforce { "violates" } else { "would violate" };
            found.map(|found| format!("{verb} PodSecurity \"{standard}\": {found}"))
        };
        let mut refusal = None;
        if enforce {
            context.annotate(ENFORCED, policy.enforce.to_string());
            refusal = violations(Mode::Enforce, policy.enforce);
        }
        if let Some(found) = violations(Mode::Audit, policy.audit) {
            context.annotate(AUDIT_VIOLATIONS, found);
        }
        if let Some(cause) = refusal {
            return Err(Status::forbidden_for("", "pods", &request.name, cause).into());
        }
        if let Some(found) = violations(Mode::Warn, policy.warn) {
            context.warn(found);
        }
        Ok(())
    }
}

/// Whether an update adds no container and changes no image. Such a one is not judged, so that a Pod which
/// predates the policy can still be labelled and finalized.
fn runs_the_same(spec: &Value, old_spec: &Value) -> bool {
    fn images(list: &Value) -> impl Iterator<Item = &str> {
        list.items().iter().map(|container| container["image"].text())
    }
    fn named_images(spec: &Value) -> impl DoubleEndedIterator<Item = (&str, &str)> {
        spec["ephemeralContainers"].items().iter().map(|one| (one["name"].text(), one["image"].text()))
    }
    let known: HashMap<_, _> = named_images(old_spec).rev().collect();
    ["containers", "initContainers"].into_iter().all(|list| images(&spec[list]).eq(images(&old_spec[list])))
        && named_images(spec).all(|(name, image)| known.get(name) == Some(&image))
}
