//! What no report may keep silent about, and the lines that findings are on.

use serde_json::json;

use super::{Folder, check};
use crate::support::{config_map, list, policy};

const FORMATS: [&str; 6] = ["text", "json", "junit", "sarif", "github", "yaml"];
const CRON_JOB: &str = "\
apiVersion: batch/v1
kind: CronJob
metadata: {name: report}
spec:
  schedule: '@daily'
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
          - name: a
            image: a
            imagePullPolicy: always
            comand: [a]
";

#[test]
fn every_failed_audit_and_every_policy_of_another_engine_is_in_every_report() {
    let mut state =
        vec![json!({"apiVersion": "kyverno.io/v1", "kind": "ClusterPolicy", "metadata": {"name": "labels"}})];
    for name in ["first-audit", "second-audit"] {
        let [policy, mut binding] = policy(name, "false", json!({}));
        binding["spec"]["validationActions"] = json!(["Audit"]);
        state.extend([policy, binding]);
    }
    let folder = Folder::with([("state.json", list(&state)), ("map.json", list(&[config_map("default")]))]);
    for format in FORMATS {
        let done = folder.run(&format!("check --quiet -o {format} --state state.json map.json"));
        let report = if format == "yaml" { &done.err } else { &done.out };
        for said in ["first-audit", "second-audit", "labels is a Kyverno policy, and is not enforced"] {
            assert!(done.code == 0 && report.contains(said), "{format} lacks {said}: {report}");
        }
    }
    let text = folder.run("check --state state.json map.json").out;
    assert!(text.ends_with("1 warning; 2 audit failures; 1 policy is not enforced\n"), "{text}");
}

#[test]
fn a_kustomization_is_skipped_with_a_note() {
    let folder = Folder::with([
        ("app/kustomization.yaml", "resources: [map.json]".into()),
        ("app/map.json", list(&[config_map("default")])),
    ]);
    let done = folder.run("check app");
    assert!(done.code == 0 && done.out.contains("note: a kustomization is not built"), "{}", done.out);
    assert_eq!(folder.run("check app/kustomization.yaml").code, 2);
    assert!(folder.run("check --state app app/map.json").err.contains("a kustomization is not built"));
}

#[test]
fn each_cause_is_on_the_line_of_its_field_and_is_reported_once() {
    let folder = Folder::with([("a b,c/cron.yaml", CRON_JOB)]);
    let lines = |flags: &str| {
        let results = folder.run(&format!("check {flags} -o sarif .")).json()["runs"][0]["results"].clone();
        let place = |it: &serde_json::Value| {
            let place = &it["locations"][0]["physicalLocation"];
            format!("{} {}:{}", it["level"], place["artifactLocation"]["uri"], place["region"]["startLine"])
                .replace('"', "")
        };
        Vec::from_iter(results.as_array().unwrap().iter().map(place))
    };
    assert_eq!(lines("--validate=strict"), ["error a%20b%2Cc/cron.yaml:15", "error a%20b%2Cc/cron.yaml:14"]);
    assert_eq!(lines(""), ["warning a%20b%2Cc/cron.yaml:15", "warning a%20b%2Cc/cron.yaml:14"]);
    let commands = folder.run("check --validate=strict -o github .").out;
    assert!(
        commands.starts_with("::error file=a b%2Cc/cron.yaml,line=15,title=API validation::CronJob"),
        "{commands}"
    );
}

#[test]
fn the_pods_of_a_valid_workload_are_validated() {
    let padded =
        CRON_JOB.replace("image: a", "image: 'a '").replace("always", "Always").replace("comand", "command");
    let report = check("--validate=strict -o json", padded).json();
    let cron_job = &report["objects"][0];
    assert_eq!(cron_job["violations"], json!([]));
    let cause = &cron_job["creates"][1]["violations"][0]["causes"][0];
    assert_eq!((&cause["field"], &cause["line"]), (&json!("spec.containers[0].image"), &json!(13)));
}

#[test]
fn a_repeated_key_is_a_warning_on_its_line() {
    let done = check("", "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  name: b\n");
    let warning =
        "default/b: admitted\n  warning: duplicate key \"name\", which overrides the one on line 4 (line 5)";
    assert!(done.code == 0 && done.out.contains(warning), "{}", done.out);
}

#[test]
fn a_users_text_cannot_break_an_attribute_or_start_a_command() {
    let mut hostile = config_map("absent");
    hostile["metadata"]["name"] = "a\r\n::error::b\u{9b}%0A\u{ffff}".into();
    let input = list(&[hostile]);
    let junit = check("-o junit", &input).out;
    assert!(
        junit.contains(r"absent/a\r\n::error::b\u{9b}") && !junit.contains(['\r', '\u{9b}', '\u{ffff}']),
        "{junit}"
    );
    let commands = check("--validate=ignore -o github", &input).out;
    assert_eq!(commands.lines().filter(|line| line.starts_with("::")).count(), 1, "{commands}");
    assert!(commands.contains(r"\u{9b}%250A"), "{commands}");
}
