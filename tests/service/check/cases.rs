//! Inputs for which cases/ tells what kubectl, Helm and the controllers of a real cluster did.

use serde::Deserialize;
use serde_json::Value;

use super::Folder;

#[derive(Deserialize)]
struct Case {
    name: String,
    files: std::collections::BTreeMap<String, String>,
    args: String,
    /// A code, or a list of those that will do.
    exit: Value,
    /// A pattern for the output.
    #[serde(default)]
    says: String,
    /// What `-o yaml` must print.
    objects: Option<Value>,
}

/// Without empty values and random names.
fn plain(value: Value) -> Value {
    let is_empty = |it: &Value| it.is_null() || *it == serde_json::json!({}) || *it == serde_json::json!([]);
    match value {
        Value::Object(members) => (members.into_iter().map(|(key, value)| (key, plain(value))))
            .filter(|(key, value)| key != "status" && !is_empty(value))
            .collect(),
        Value::Array(items) => items.into_iter().map(plain).collect(),
        Value::String(text) if text.starts_with("kube-api-access") => "token".into(),
        other => other,
    }
}

fn fault(case: Case) -> Option<String> {
    let folder = Folder::with(&case.files);
    let done = folder.run(&format!("check --no-webhooks {}", case.args));
    let said = format!("{}{}", done.out, done.err);
    let exit = Value::from(done.code);
    let is_right = (case.exit == exit || case.exit.as_array().is_some_and(|codes| codes.contains(&exit)))
        && !said.contains("Usage:")
        && regex::Regex::new(&case.says).unwrap().is_match(&said)
        && case.objects.is_none_or(|objects| {
            plain(serde_saphyr::from_multiple::<Value>(&done.out).unwrap().into()) == plain(objects)
        });
    if is_right { None } else { Some(format!("{}: exit {exit}\n{said}", case.name)) }
}

#[track_caller]
fn assert_all_hold(text: &str) {
    let cases: Vec<Case> = serde_saphyr::from_str(text).unwrap();
    assert!(!cases.is_empty());
    let faults: Vec<_> = cases.into_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn bundles_fare_as_on_a_cluster() {
    assert_all_hold(include_str!("cases/bundles.yaml"));
}

#[test]
fn files_read_as_in_kubectl() {
    assert_all_hold(include_str!("cases/files.yaml"));
}

#[test]
fn everyday_mistakes_are_caught() {
    assert_all_hold(include_str!("cases/mistakes.yaml"));
}
