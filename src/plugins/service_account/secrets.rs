//! Which secrets a Pod may name: none for a mirror Pod, and only the listed ones if its account says so.

use std::collections::HashSet;
use std::fmt::Arguments;

use crate::object::Value;
use crate::plugins::framework::pod::{secret_names, volume_projections};

const ENFORCE_ANNOTATION: &str = "kubernetes.io/enforce-mountable-secrets";
/// A fault repeats its container's name, so without a bound a request could ask for far more text than it holds.
const MAX_FAULTS: usize = 32;

pub(super) fn mirror_faults(spec: &Value) -> Vec<&'static str> {
    let has_token = volume_projections(spec).any(|source| !source["serviceAccountToken"].is_null());
    let rules = [
        (!spec["serviceAccountName"].text().is_empty(), "a mirror pod may not reference service accounts"),
        (secret_names(spec).next().is_some(), "a mirror pod may not reference secrets"),
        (has_token, "a mirror pod may not use ServiceAccountToken volume projections"),
    ];
    rules.into_iter().filter_map(|(broken, fault)| broken.then_some(fault)).collect()
}

pub(super) fn unlisted_in_pod(spec: &Value, account: &Value) -> Vec<String> {
    let Some(mut search) = Search::if_enforced(account) else { return Vec::new() };
    for volume in spec["volumes"].items() {
        search.reference(&volume["secret"], "secretName", format_args!("volume with"));
    }
    search.containers(&spec["initContainers"], "init container");
    search.containers(&spec["containers"], "container");

    let listed = names(&account["imagePullSecrets"]);
    for (index, secret) in spec["imagePullSecrets"].items().iter().enumerate() {
        let name = secret["name"].text();
        if !listed.contains(name) {
            search.report(format_args!("imagePullSecrets[{index}].name=\"{name}\""), "imagePullSecret");
        }
    }
    search.faults
}

pub(super) fn unlisted_in_ephemeral_containers(spec: &Value, account: &Value) -> Vec<String> {
    let Some(mut search) = Search::if_enforced(account) else { return Vec::new() };
    search.containers(&spec["ephemeralContainers"], "ephemeral container");
    search.faults
}

fn names(references: &Value) -> HashSet<&str> {
    references.items().iter().map(|reference| reference["name"].text()).collect()
}

/// Gathers the references to secrets that an account does not list.
struct Search<'a> {
    account: &'a str,
    listed: HashSet<&'a str>,
    faults: Vec<String>,
}

impl<'a> Search<'a> {
    fn if_enforced(account: &'a Value) -> Option<Self> {
        matches!(account.annotation(ENFORCE_ANNOTATION)?, "true" | "True" | "TRUE" | "t" | "T" | "1")
            .then(|| Self { account: account.name(), listed: names(&account["secrets"]), faults: Vec::new() })
    }

    fn containers(&mut self, containers: &Value, role: &str) {
        for container in containers.items() {
            let name = container["name"].text();
            for variable in container["env"].items() {
                let user = format_args!("{role} {name} with envVar {} referencing", variable["name"].text());
                self.reference(&variable["valueFrom"]["secretKeyRef"], "name", user);
            }
            for source in container["envFrom"].items() {
                let user = format_args!("{role} {name} with envFrom referencing");
                self.reference(&source["secretRef"], "name", user);
            }
        }
    }

    fn reference(&mut self, reference: &Value, name_field: &str, user: Arguments) {
        let name = reference[name_field].text();
        if !reference.is_null() && !self.listed.contains(name) {
            self.report(format_args!("{user} secret.secretName=\"{name}\""), "secret");
        }
    }

    fn report(&mut self, subject: Arguments, kind: &str) {
        if self.faults.len() < MAX_FAULTS {
            let account = self.account;
            self.faults.push(format!(
                "{subject} is not allowed because service account {account} does not reference that {kind}"
            ));
        }
    }
}
