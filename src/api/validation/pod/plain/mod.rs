//! Recognises the plain specs that most Pods have, in which the rules would find no error and nothing to warn of.
//!
//! It may err on one side only. A member that is not named here, or any doubt about one, leaves the whole spec to the
//! rules. Debug builds run the rules all the same, and panic if they find anything.

mod container;
mod shape;
#[cfg(test)]
mod tests;

use self::container::Met;
use self::shape::{all_items, all_members, is, is_between, is_one_of, is_text, only};
use super::spec::{PREEMPTION_POLICIES, RESTART_POLICIES};
use super::{EFFECTS, affinity, annotations, warnings};
use crate::api::TOKEN_PROJECTION;
use crate::api::validation::{Field, Seen, formats, selector, volume_source};
use crate::object::Value;
use crate::object::syntax::{dns1123_label, dns1123_subdomain, label_value, qualified_name};

/// Runs rules for the spec and the annotations of a Pod or a template, unless they would find nothing.
pub(super) fn unless_plain(pod: &Field, rules: fn(&Field)) {
    if is_plain(pod) {
        debug_assert!(pod.finds_nothing(pod.value, rules), "not plain: {}", pod.to_json());
    } else {
        rules(pod);
    }
}

fn is_plain(pod: &Field) -> bool {
    let spec = &pod.value["spec"];
    let mut met = Met::default();
    let has_account = !spec["serviceAccountName"].is_null();
    !pod["metadata"]["annotations"].members().any(|(key, _)| annotations::may_have_rules(key))
        && all_items(&spec["volumes"], &mut |it| volume(it, has_account, &mut met.volumes))
        && !spec["containers"].items().is_empty()
        && is_one_of(&spec["restartPolicy"], RESTART_POLICIES)
        && is_one_of(&spec["dnsPolicy"], &["ClusterFirst", "ClusterFirstWithHostNet", "Default"])
        && all_members(spec, |name, value| match name {
            "dnsPolicy" | "restartPolicy" | "volumes" => true,
            "automountServiceAccountToken" | "enableServiceLinks" | "priority" | "schedulerName" => true,
            "serviceAccount" => true,
            "affinity" => pod.finds_nothing(value, |it| {
                affinity::validate(it);
                warnings::affinity(it);
            }),
            "containers" | "initContainers" => {
                all_items(value, &mut |it| container::is_plain(it, name == "containers", &mut met, pod))
            }
            "imagePullSecrets" => pull_secrets(value),
            "nodeName" | "priorityClassName" | "serviceAccountName" => is(value, dns1123_subdomain),
            "nodeSelector" => labels(value) && value.members().all(|(key, _)| is_current(key)),
            "preemptionPolicy" => is_one_of(value, PREEMPTION_POLICIES),
            "securityContext" => container::security(value),
            "terminationGracePeriodSeconds" => is_between(value, 0, i64::MAX),
            "tolerations" => all_items(value, &mut toleration),
            "topologySpreadConstraints" => spread(value),
            _ => false,
        })
}

fn volume<'v>(volume: &'v Value, has_account: bool, names: &mut Seen<&'v str>) -> bool {
    let name = &volume["name"];
    is(name, dns1123_label)
        && names.insert(name.text())
        && volume.members().count() == 2
        && all_members(volume, |kind, source| match kind {
            "name" => true,
            "configMap" => only(source, &["defaultMode", "items", "name", "optional"])
                .is_some_and(|[mode, items, name, _]| is_text(name) && files(mode, items)),
            "secret" => only(source, &["defaultMode", "items", "optional", "secretName"])
                .is_some_and(|[mode, items, _, name]| is_text(name) && files(mode, items)),
            "emptyDir" => only(source, &["medium", "sizeLimit"])
                .is_some_and(|[_, size]| size.is_null() || container::is_amount(size)),
            "hostPath" => only(source, &["path", "type"]).is_some_and(|[path, kind]| {
                is(path, formats::no_backsteps) && is_one_of(kind, volume_source::HOST_PATH_TYPES)
            }),
            "persistentVolumeClaim" => is_text(&source["claimName"]),
            "projected" => has_account && *source == *TOKEN_PROJECTION,
            _ => false,
        })
}

fn files(mode: &Value, items: &Value) -> bool {
    is_between(mode, 0, 0o777) && (items.is_null() || flat_files(items))
}

/// Without directories, only equal paths overlap.
#[inline(never)]
fn flat_files(items: &Value) -> bool {
    let mut paths = Seen::default();
    all_items(items, &mut |item| {
        only(item, &["key", "path"]).is_some_and(|[key, path]| {
            is_text(key) && is(path, formats::config_key) && paths.insert(path.text())
        })
    })
}

fn pull_secrets(secrets: &Value) -> bool {
    let mut names = Seen::default();
    all_items(secrets, &mut |secret| is_text(&secret["name"]) && names.insert(secret["name"].text()))
}

fn labels(labels: &Value) -> bool {
    all_members(labels, |key, value| qualified_name(key).is_empty() && is(value, label_value))
}

fn is_current(node_label: &str) -> bool {
    selector::advice_on_node_label(node_label).is_none()
}

fn toleration(toleration: &Value) -> bool {
    only(toleration, &["effect", "key", "operator", "tolerationSeconds", "value"]).is_some_and(
        |[effect, key, operator, seconds, value]| {
            let matches = match operator.text() {
                "Exists" => value.is_null(),
                "" | "Equal" => !key.is_null() && is(value, label_value),
                _ => false,
            };
            matches
                && (key.is_null() || is(key, qualified_name))
                && (effect.is_null() || is_one_of(effect, EFFECTS))
                && (seconds.is_null() || is_one_of(effect, &["NoExecute"]))
        },
    )
}

fn spread(constraints: &Value) -> bool {
    let mut keys = Seen::default();
    all_items(constraints, &mut |constraint| {
        only(constraint, &["labelSelector", "maxSkew", "topologyKey", "whenUnsatisfiable"]).is_some_and(
            |[selector, skew, key, action]| {
                only(selector, &["matchLabels"]).is_some_and(|[selected]| labels(selected))
                    && is_between(skew, 1, i64::MAX)
                    && is_text(key)
                    && is_current(key.text())
                    && keys.insert(key.text())
                    && is_one_of(action, affinity::SPREAD_ACTIONS)
            },
        )
    })
}
