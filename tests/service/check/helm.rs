//! Charts with hooks.

use serde_json::{Value, json};

use super::bundles::{object, quota, template};
use super::{Folder, check};
use crate::support::{config_map, list};

fn hook(mut object: Value, events: &str, weight: i32, delete_policy: &str) -> Value {
    object["metadata"]["annotations"] = json!({
        "helm.sh/hook": events, "helm.sh/hook-weight": weight.to_string(), "helm.sh/hook-delete-policy": delete_policy,
    });
    object
}

fn account() -> Value {
    object("v1", "ServiceAccount", "setup", Value::Null)
}

fn job(name: &str) -> Value {
    let mut job = object("batch/v1", "Job", name, json!({"template": template()}));
    job["spec"]["template"]["spec"]["serviceAccountName"] = "setup".into();
    job
}

fn verdicts(report: &Value) -> String {
    let objects = report["objects"].as_array().unwrap();
    Vec::from_iter(objects.iter().map(|it| it["verdict"].as_str().unwrap())).join(" ")
}

#[test]
fn hooks_run_by_event_and_weight_and_are_deleted_after_their_event() {
    let chart = |account_events| {
        let jobs = [("early", "pre-install", -2), ("late", "pre-install", 10), ("after", "post-install", 0)];
        let mut chart = jobs.map(|(name, events, weight)| hook(job(name), events, weight, "")).to_vec();
        chart.push(hook(account(), account_events, -1, "before-hook-creation, hook-succeeded"));
        verdicts(&check("-o json", list(&chart)).json())
    };
    assert_eq!(chart("pre-install"), "denied admitted denied admitted");
    assert_eq!(chart("pre-install,post-install"), "denied admitted admitted admitted");
}

#[test]
fn an_upgrade_runs_its_own_hooks_and_none_runs_tests() {
    let mut chart =
        ["pre-install", "pre-upgrade", "test", "post-delete"].map(|it| hook(job(it), it, 0, "")).to_vec();
    chart.push(config_map("default"));
    let folder = Folder::with([("chart.json", list(&chart)), ("state.json", list(&[config_map("default")]))]);
    assert_eq!(
        verdicts(&folder.run("check -o json chart.json").json()),
        "denied skipped skipped skipped admitted"
    );
    assert_eq!(
        verdicts(&folder.run("check -o json --state state.json chart.json").json()),
        "skipped denied skipped skipped admitted"
    );
}

#[test]
fn a_finished_hook_frees_its_pods_but_is_still_counted_itself() {
    let hooks = list(&["a", "b", "c"].map(|name| hook(job(name), "pre-install", 0, "")));
    let state = list(&[account(), quota(json!({"pods": 1, "count/jobs.batch": 2}))]);
    let folder = Folder::with([("state.json", state), ("chart.json", hooks)]);
    assert_eq!(
        verdicts(&folder.run("check -o json state.json chart.json").json()),
        "admitted admitted admitted admitted denied"
    );
}
