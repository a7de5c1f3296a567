//! Each recorded create gets its recorded verdict, in a run of its own.

use std::path::PathBuf;

use futures::StreamExt;
use serde_json::Value;

use super::{command, run};
use crate::replay::{load, recordings, stem};
use crate::support::{WebhookServer, list};

#[tokio::test]
async fn every_submitted_object_gets_its_recorded_verdict() {
    // `check` asks for dry runs, for which NamespaceAutoProvision makes nothing.
    let files = recordings().filter(|path| stem(path) != "namespace-auto-provision");
    let results = futures::stream::iter(files).map(check_file).buffer_unordered(3).concat().await;
    let faults: Vec<_> = results.iter().flatten().map(String::as_str).collect();
    assert!(
        !results.is_empty() && faults.is_empty(),
        "{} of {} failed:\n{}",
        faults.len(),
        results.len(),
        faults.join("\n")
    );
}

async fn check_file(path: PathBuf) -> Vec<Option<String>> {
    let (hooks, home) = (WebhookServer::start().await, tempfile::tempdir().unwrap());
    let recording = load(&path, &hooks);
    let texts = |list: &Value| {
        Vec::from_iter(list.as_array().into_iter().flatten().map(|it| it.as_str().unwrap().to_owned()))
    };
    let mut flags = texts(&recording["flags"]);
    let mut add_file = |flag: &str, content: String| {
        std::fs::write(home.path().join(flag), content).unwrap();
        flags.push(format!("--{flag}={}", home.path().join(flag).display()));
    };
    add_file("state", list(recording["state"].as_array().unwrap()));
    if let Some(configuration) = recording.get("admissionConfig") {
        add_file("admission-control-config-file", configuration.to_string());
    }

    let mut results = Vec::new();
    for case in recording["cases"].as_array().unwrap() {
        let (request, expect) = (&case["request"], &case["expect"]);
        // A manifest cannot address a subresource.
        let Some(submitted) = case.get("submitted").filter(|_| request["subResource"].is_null()) else {
            continue;
        };
        let (user, mut check) = (&request["userInfo"], command("--create --no-expand -o json -"));
        check.args(&flags).args(["--as", user["username"].as_str().unwrap()]);
        check.args(texts(&user["groups"]).iter().map(|group| format!("--as-group={group}")));
        check.args(user["uid"].as_str().map(|uid| format!("--as-uid={uid}")));
        for (key, values) in user["extra"].as_object().into_iter().flatten() {
            check.args(texts(values).iter().map(|value| format!("--as-user-extra={key}={value}")));
        }
        hooks.script(case["hooks"].clone());
        let input = submitted.to_string();
        let done = tokio::task::spawn_blocking(move || run(&mut check, input)).await.unwrap();
        let denier = &done.json()["objects"][0]["violations"][0]["plugin"];
        let is_right = done.code == i32::from(expect["allowed"] != true) && *denier == expect["deniedBy"];
        results.push(
            (!is_right).then(|| format!("{}: {}: {}", stem(&path), case["name"], done.json()["objects"][0])),
        );
    }
    results
}
