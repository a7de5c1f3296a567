//! The forms of the report.

use serde_json::json;

use super::{check, command, run};
use crate::support::{config_map, list, policy};

const EXAMPLES: &str = "--state examples/state examples/manifests";

#[test]
fn the_text_lists_every_violation() {
    let done = run(&mut command(EXAMPLES), "");
    assert_eq!(done.code, 1);
    insta::assert_snapshot!(
        regex::Regex::new("web-[a-z0-9]{10}").unwrap().replace_all(&done.out, "web-HASH")
    );
}

#[test]
fn the_explanation_shows_each_change_by_round() {
    let [mut mutating, mut binding] =
        policy("label", "", json!({"validations": null, "reinvocationPolicy": "IfNeeded"}));
    (mutating["kind"], binding["kind"]) =
        ("MutatingAdmissionPolicy".into(), "MutatingAdmissionPolicyBinding".into());
    binding["spec"] = json!({"policyName": "label"});
    let expression = "Object{metadata: Object.metadata{labels: {'team': 'shop'}}}";
    mutating["spec"]["mutations"] =
        json!([{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": expression}}]);
    let mut bundle =
        [[mutating, binding], policy("no-team", "!has(object.metadata.labels)", json!({}))].concat();
    bundle.push(config_map("default"));
    insta::assert_snapshot!(check("--explain --quiet", list(&bundle)).out);
    let all = check("--explain=all --quiet", list(&bundle)).out;
    assert!(
        all.contains("mutating, round 2")
            && all.contains("skipped PersistentVolumeClaimResize: does not handle CREATE"),
        "{all}"
    );
}

#[test]
fn junit_keeps_a_users_text_as_text() {
    let mut hostile = config_map("absent");
    hostile["metadata"]["name"] = "\"><x>&\u{1b}[31m".into();
    let bundle = list(&[hostile, config_map("default")]);
    insta::assert_snapshot!(check("-o junit", &bundle).out);
    assert!(!check("", &bundle).out.contains('\u{1b}'));
}

#[test]
fn colour_needs_a_terminal_or_to_be_forced_and_yields_to_no_color() {
    let is_coloured = |names: &[&str]| {
        run(command(EXAMPLES).envs(names.iter().map(|name| (name, "1"))), "").out.contains('\u{1b}')
    };
    assert_eq!(
        [&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]].map(is_coloured),
        [false, true, false]
    );
}

#[test]
fn only_yaml_holds_a_secrets_values() {
    let annotations =
        json!({"kubectl.kubernetes.io/last-applied-configuration": r#"{"stringData":{"a":"earlier-one"}}"#});
    let secret = json!({
        "apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s", "annotations": annotations},
        "data": {"a": "Zmlyc3Qtb25l"}, "stringData": {"b": "second-one"},
    });
    let shown = |format: &str| {
        let done = check(&format!("--explain -o {format}"), secret.to_string());
        ["Zmlyc3Qtb25l", "second-one", "c2Vjb25kLW9uZQ", "earlier-one"]
            .map(|value| done.out.contains(value) || done.err.contains(value))
    };
    assert_eq!(["text", "json", "junit", "sarif", "github"].map(shown), [[false; 4]; 5]);
    assert_eq!(shown("yaml"), [true, false, true, true]);
}

#[test]
fn helms_templates_are_named_and_the_namespace_flag_works_as_in_kubectl() {
    let rendered =
        "---\n# Source: shop/templates/map.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\n";
    let first_line = check("-n kube-public", rendered).out.lines().next().unwrap().to_owned();
    assert_eq!(first_line, "<stdin>:3 (shop/templates/map.yaml): ConfigMap kube-public/c: admitted");
    assert_eq!(check("-n kube-public", config_map("default").to_string()).code, 2);
}
