//! Holds the evaluator to cases from outside, which tests/e2e/cel writes to the file that `CEL_CASES` names.

use std::collections::BTreeSet;

use super::*;
use crate::cel::compile::compile_leniently;

/// Errors whose words policies' users meet often, and which must therefore be Kubernetes' own.
const COMMON_ERRORS: [&str; 5] =
    ["no such key", "no such overload", "operation cancelled", "division by zero", "integer overflow"];

#[derive(serde::Deserialize)]
struct Case {
    #[serde(default)]
    name: String,
    source: String,
    ending: Ending,
    cost: Option<u64>,
    /// Go visits a map's keys in a random order, so it may meet another error first.
    #[serde(default, rename = "otherErrors")]
    other_errors: Vec<String>,
    /// Whether Kubernetes passes this test of the specification.
    #[serde(default)]
    required: bool,
}

fn given() -> String {
    std::fs::read_to_string(std::env::var("CEL_CASES").expect("CEL_CASES names no file")).unwrap()
}

fn cases(lines: &str) -> Vec<Case> {
    let cases: Vec<_> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(!cases.is_empty());
    cases
}

fn conclude(faults: &[String], total: usize) {
    assert!(faults.is_empty(), "{} of {total} differ:\n{}", faults.len(), faults.join("\n"));
}

#[test]
#[ignore = "tests/e2e/run gives it its cases"]
fn agrees_with_cel_go() {
    let given = given();
    let (documents, lines) = given.split_once('\n').unwrap();
    let (documents, cases) = (Documents(Value::parse(documents).unwrap()), cases(lines));
    let common = |message: &str| COMMON_ERRORS.into_iter().find(|start| message.starts_with(start));
    let mut faults = Vec::new();
    for Case { source, ending: want, cost: price, other_errors, .. } in &cases {
        let (got, cost) = observe(source, &documents, &Variables::default());
        let agrees = match (want, &got) {
            (Ending::Refused(_), Ending::Refused(_)) => true,
            (Ending::Error(want), Ending::Error(got)) => {
                std::iter::once(want).chain(other_errors).any(|want| common(want) == common(got))
            }
            _ => *want == got && price.is_none_or(|price| price == cost),
        };
        if !agrees {
            faults.push(format!("{source}\n  want {want:?} at {price:?}\n  got  {got:?} at {cost}"));
        }
    }
    faults.sort_by_key(String::len);
    conclude(&faults, cases.len());
}

/// The specification's tests run whether or not Kubernetes' type checks would refuse them.
#[test]
#[ignore = "tests/e2e/run gives it its cases"]
fn passes_the_language_specification() {
    let exclusions = include_str!("../../../tests/e2e/cel/exclusions.txt").lines();
    let exclusions: BTreeSet<_> =
        exclusions.filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let (cases, variables) = (cases(&given()), Variables::default());
    let (mut faults, mut used, mut passed) = (Vec::new(), BTreeSet::new(), 0);
    for Case { name, source, ending: want, required, .. } in &cases {
        let got = match compile_leniently(source, &everything(), &variables, Purpose::Run) {
            Ok((plan, _)) => run(&plan, &Documents(Value::Null), &variables).0,
            Err(error) => Ending::Refused(error.to_string()),
        };
        let covers =
            |line: &&&str| line.strip_suffix('*').map_or(name == **line, |start| name.starts_with(start));
        match exclusions.iter().find(covers).filter(|_| !required) {
            _ if *want == got || matches!((want, &got), (Ending::Error(_), Ending::Error(_))) => passed += 1,
            Some(line) => drop(used.insert(*line)),
            None => faults.push(format!("{name}: {source}\n  want {want:?}\n  got  {got:?}")),
        }
    }
    faults.extend(exclusions.difference(&used).map(|line| format!("{line} excludes nothing that fails")));
    println!("{passed} of {} passed", cases.len());
    conclude(&faults, cases.len());
}
