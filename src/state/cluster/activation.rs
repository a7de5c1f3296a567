//! Switches on the Helm chart's webhooks. The chart registers them without rules, so that nothing is sent to them.
//!
//! Ready Pods are not enough: a firewall or a wrong CA bundle may stand between them and the API server. So the
//! chart adds a webhook that matches only a dry run of ours and leads to `/probe`, and we wait for admitd's answer.

use std::time::Duration;

use http::Method;
use tokio::time::{sleep, timeout};

use super::connection::{Connection, JSON, escape};
use super::failure::Failure;
use crate::object::Value;

/// What a ready admitd denies the probe with.
pub(crate) const PROBE_ANSWER: &str = "admitd is ready";
/// The label that the probe's webhook selects.
const PROBE_LABEL: &str = "admitd/probe";
/// The API server names a field's manager after the start of the user agent.
const FIELD_MANAGER: &str = "admitd";
const PAUSE: Duration = Duration::from_secs(1);

/// One Helm release, and the rules that its webhooks are to get.
pub(crate) struct Activation {
    pub(crate) connection: Connection,
    pub(crate) namespace: String,
    pub(crate) release: String,
    pub(crate) mutating_rules: Option<Value>,
    pub(crate) validating_rules: Option<Value>,
}

impl Activation {
    /// Tries until it has worked or the time is up, and then says what last stood in the way.
    pub(crate) async fn run(&self, patience: Duration) -> Result<(), String> {
        let mut obstacle = "the API server does not answer".to_owned();
        let attempts = async {
            while let Err(cause) = self.attempt().await {
                if cause != obstacle {
                    tracing::warn!(%cause, "waiting");
                }
                obstacle = cause;
                sleep(PAUSE).await;
            }
        };
        let outcome = timeout(patience, attempts).await;
        outcome.map_err(|_| format!("the webhooks were not activated within {patience:?}: {obstacle}"))
    }

    async fn attempt(&self) -> Result<(), String> {
        match self.probe().await {
            Err(Failure::Refused { message, .. }) if message.ends_with(PROBE_ANSWER) => {}
            Err(failure) => return Err(failure.to_string()),
            Ok(_) => return Err("the API server has not called the probe's webhook".into()),
        }
        let phases = [("mutating", &self.mutating_rules), ("validating", &self.validating_rules)];
        let wanted = phases.iter().filter_map(|(phase, rules)| Some((phase, rules.as_ref()?)));
        // Rules that the API server refuses for one phase must not leave the other active.
        for query in ["?dryRun=All", ""] {
            for (phase, rules) in wanted.clone() {
                let outcome = self.set_rules(phase, rules, query).await;
                outcome.map_err(|failure| format!("the {phase} webhook: {failure}"))?;
            }
        }
        Ok(())
    }

    /// A dry run that labels the release's ConfigMap.
    async fn probe(&self) -> Result<Value, Failure> {
        let (namespace, name) = (escape(&self.namespace), escape(&self.release));
        let path = format!("/api/v1/namespaces/{namespace}/configmaps/{name}");
        let mut config_map = self.get(&path).await?;
        config_map["metadata"]["labels"][PROBE_LABEL] = self.release.as_str().into();
        self.put(&format!("{path}?dryRun=All"), &config_map).await
    }

    async fn set_rules(&self, phase: &str, rules: &Value, query: &str) -> Result<(), Failure> {
        let (namespace, name) = (escape(&self.namespace), escape(&self.release));
        let path =
            format!("/apis/admissionregistration.k8s.io/v1/{phase}webhookconfigurations/{name}.{namespace}");
        let mut configuration = self.get(&path).await?;
        for webhook in configuration["webhooks"].items_mut() {
            webhook["rules"] = rules.clone();
        }
        let mut stored = self.put(&format!("{path}{query}"), &configuration).await?;
        if query.is_empty() {
            // If we went on owning the rules, Helm's server-side apply of a revision that has some would conflict.
            let managers = &mut stored["metadata"]["managedFields"];
            let others = managers.items().iter().filter(|entry| entry["manager"].text() != FIELD_MANAGER);
            *managers = others.cloned().collect();
            self.put(&path, &stored).await?;
        }
        Ok(())
    }

    async fn get(&self, path: &str) -> Result<Value, Failure> {
        parse(&self.connection.get(path, JSON).await?)
    }

    async fn put(&self, path: &str, object: &Value) -> Result<Value, Failure> {
        parse(&self.connection.send(Method::PUT, path, object.to_json()).await?)
    }
}

fn parse(reply: &str) -> Result<Value, Failure> {
    Value::parse(reply).map_err(|_| Failure::Malformed("it is not JSON".into()))
}
