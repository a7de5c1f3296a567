//! `admitd test`.

use serde_json::json;

use super::{Folder, run};
use crate::support::{admitd, list, policy};

const HEAD: &str = "apiVersion: admitd/v1\nkind: TestSuite\nstate: [.]\ncases:\n";

/// A suite beside the policies that it tests. One asks for a mode, and the other labels large maps.
fn suite(cases: &str) -> Folder {
    let conditions =
        json!({"matchConditions": [{"name": "not-system", "expression": "request.name != 'system'"}]});
    let mut policies = policy("mode", "object.data.mode == 'fast'", conditions).to_vec();
    let expression = "Object{metadata: Object.metadata{labels: {'size': 'large'}}}";
    let [mut label, mut binding] = policy(
        "label",
        "",
        json!({
            "validations": null, "reinvocationPolicy": "Never",
            "matchConditions": [{"name": "large", "expression": "has(object.data) && size(object.data) > 1"}],
            "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": expression}}],
        }),
    );
    label["kind"] = "MutatingAdmissionPolicy".into();
    binding["kind"] = "MutatingAdmissionPolicyBinding".into();
    binding["spec"] = json!({"policyName": "label"});
    policies.extend([label, binding]);
    Folder::with([("policies.json", list(&policies)), ("a.test.yaml", format!("{HEAD}{cases}"))])
}

fn case(data: &str, expect: &str) -> String {
    let expect = if expect.is_empty() { String::new() } else { format!("  expect: {expect}\n") };
    format!(
        "- name: case\n  object: {{apiVersion: v1, kind: ConfigMap, metadata: {{name: c}}, data: {data}}}\n{expect}"
    )
}

#[test]
fn the_examples_pass_and_cover_their_policies() {
    let done =
        run(admitd().current_dir(env!("CARGO_MANIFEST_DIR")).args(["test", "--coverage", "examples"]), "");
    assert!(done.code == 0 && !done.out.contains(": never "), "{}{}", done.out, done.err);
}

#[test]
fn each_expectation_can_hold_and_can_fail() {
    let table = [
        ("{mode: fast}", "{verdict: admitted, warnings: [], mutated: false}", ""),
        ("{mode: fast}", "{verdict: denied}", "verdict"),
        (
            "{mode: fast}",
            "{verdict: admitted, warnings: [w], annotations: {a: b}, mutated: true}",
            "warnings annotations mutated",
        ),
        ("{mode: slow}", "{verdict: denied, by: mode, message: failed expression}", ""),
        ("{mode: slow}", "{verdict: denied, by: label, message: other}", "by message"),
        ("{mode: slow}", "{verdict: admitted}", "verdict by message"),
        ("{a: b}", "{verdict: denied, by: mode}", "errors"),
        ("{a: b}", "{verdict: denied, errors: ['no such key: mode']}", ""),
        (
            "{mode: fast, a: b}",
            "{verdict: admitted, mutated: {metadata: {labels: {size: large, other: null}}}}",
            "",
        ),
        ("{mode: fast, a: b}", "{verdict: admitted, mutated: {metadata: {labels: null}}}", "mutated"),
    ];
    let folder = suite(&table.map(|(data, expect, _)| case(data, expect)).concat());
    let done = folder.run("test -o json .");
    let failed = |case: &serde_json::Value| {
        let mismatches = case["mismatches"].as_array().into_iter().flatten();
        Vec::from_iter(mismatches.map(|it| it["field"].as_str().unwrap())).join(" ")
    };
    assert_eq!(
        Vec::from_iter(done.json()["cases"].as_array().unwrap().iter().map(failed)),
        table.map(|it| it.2)
    );
    assert_eq!(done.code, 1);
    assert!(
        folder
            .run("test .")
            .out
            .contains("failed\n  - expected, + actual\n  - verdict: denied\n  + verdict: admitted\n")
    );
    assert!(folder.run("test -o junit .").out.contains(r#"failures="6""#));
}

#[test]
fn update_writes_expectations_and_keeps_all_else() {
    let passing = case("{mode: fast}", "{verdict: admitted} # stays");
    let cases = [
        case("{mode: fast, a: b}", ""),
        "\n# between\n".into(),
        case("{a: b}", "\n    verdict: admitted"),
        passing.clone(),
    ];
    let folder = suite(&cases.concat());
    assert_eq!(folder.run("test .").code, 2);
    assert!(folder.run("test --update .").out.ends_with("1 passed, 0 failed, 2 updated\n"));
    let text = std::fs::read_to_string(folder.path("a.test.yaml")).unwrap();
    let mutated = "  expect:\n    verdict: admitted\n    mutated:\n      metadata:\n        labels:\n          size: large\n\n# between\n";
    assert!(text.contains(mutated) && text.contains("    by: mode\n") && text.ends_with(&passing), "{text}");
    assert_eq!(folder.run("test .").code, 0);

    let in_brackets = "- {name: c, object: {apiVersion: v1, kind: Secret, metadata: {name: s}}}\n";
    let folder = suite(in_brackets);
    assert!(folder.run("test --update .").err.contains("not updated"));
    assert!(std::fs::read_to_string(folder.path("a.test.yaml")).unwrap().ends_with(in_brackets));
}

#[test]
fn coverage_names_what_has_not_gone_both_ways() {
    let cases =
        case("{mode: fast}", "{verdict: admitted}") + &case("{a: b}", "{verdict: denied, errors: [mode]}");
    let done = suite(&cases).run("test --coverage -q .");
    let gaps =
        Vec::from_iter(done.out.lines().filter_map(|line| Some(line.split_once("AdmissionPolicy ")?.1)));
    let expected = [
        "label: never changed an object",
        "label, match condition large: never true",
        "mode: never failed",
        "mode, match condition not-system: never false",
        "mode, validation 0 (object.data.mode == 'fast'): never failed",
    ];
    assert_eq!((done.code, gaps), (0, expected.to_vec()));
}

#[test]
fn a_cases_state_is_its_own() {
    let deleted = "  state: [{apiVersion: v1, kind: Namespace, metadata: {name: default, deletionTimestamp: '2020-01-01T00:00:00Z'}}]\n";
    let cases = case("{mode: fast}", "{verdict: denied, by: NamespaceLifecycle}")
        + deleted
        + &case("{mode: fast}", "{verdict: admitted}");
    assert!(suite(&cases).run("test .").out.ends_with("2 passed, 0 failed\n"));
}

#[test]
fn no_test_and_a_misspelt_field_are_errors() {
    for (cases, flags, said) in [
        ("  []".to_owned(), "", "no test found"),
        (case("{}", "{verdict: denied}"), "--filter absent", "no test has"),
        (
            case("{}", "{verdict: denied, mesage: a}"),
            "",
            "a.test.yaml:7: cases[0].expect.mesage: unknown field",
        ),
    ] {
        let done = suite(&cases).run(&format!("test {flags} ."));
        assert!(done.code == 2 && done.err.contains(said), "{said}: {}", done.err);
    }
}
