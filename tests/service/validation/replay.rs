//! Replays a seeded sample of what real API servers said of randomly edited objects, as tests/validation/mutants.py does.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::BufReader;

use flate2::bufread::GzDecoder;
use regex::Regex;
use serde_json::{Deserializer, Value};

use crate::support::{Launch, proto};

/// The least share of each score, in thousandths.
type Bars = [(&'static str, usize); 5];
const BARS: Bars =
    [("passes", 1000), ("refusals", 995), ("fields", 995), ("messages", 950), ("warnings", 900)];

fn attributes(case: &Value) -> proto::Attributes {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let operation = if case["old"].is_null() { proto::Operation::Create } else { proto::Operation::Update };
    proto::Attributes {
        operation: operation.into(),
        object: case["object"].to_string(),
        old_object: case.get("old").map(Value::to_string).unwrap_or_default(),
        resource: case.get("resource").map(|resource| proto::GroupVersionResource {
            group: text(&resource["group"]),
            version: text(&resource["version"]),
            resource: text(&resource["resource"]),
        }),
        subresource: text(&case["subresource"]),
        ..Default::default()
    }
}

/// The scores that a case counts for, and whether it earns each.
fn scores(expect: &Value, decision: &proto::Decision, uid: &Regex) -> Vec<(&'static str, bool)> {
    let mut warnings = decision.warnings.clone();
    warnings.sort();
    if expect["allowed"] == true {
        let mut scores = vec![("passes", decision.allowed)];
        if !warnings.is_empty() || expect["warnings"][0].is_string() {
            scores.push(("warnings", expect["warnings"] == Value::from(warnings)));
        }
        return scores;
    }
    let mut scores = vec![("refusals", !decision.allowed)];
    let details = decision.status.as_ref().and_then(|status| serde_json::from_str(&status.details).ok());
    let details: Value = details.unwrap_or_default();
    for (score, key) in [("fields", "reason"), ("messages", "message")] {
        let causes = |holder: &Value| -> BTreeSet<_> {
            let causes = holder["causes"].as_array().into_iter().flatten();
            causes
                .map(|cause| uid.replace_all(&format!("{} {}", cause["field"], cause[key]), "#").into_owned())
                .collect()
        };
        if expect["code"] == 422 {
            scores.push((score, causes(expect) == causes(&details)));
        }
    }
    scores
}

async fn replay(sample: &str, bars: Bars) {
    let release = sample.rsplit('-').next().unwrap();
    let path = format!("{}/tests/validation/samples/{sample}.jsonl.gz", env!("CARGO_MANIFEST_DIR"));
    let file = BufReader::new(GzDecoder::new(BufReader::new(File::open(path).unwrap())));
    let mut cases = Deserializer::from_reader(file).into_iter::<Value>().map(Result::unwrap);
    let definitions = cases.next().unwrap()["state"].as_array().cloned().unwrap_or_default();
    let launch = Launch::new().flag("--only-admission-plugins=AlwaysAdmit").flag("--validate=strict");
    let server = launch.flag(format!("--kubernetes-version={release}")).state(&definitions).start().await;
    let uid = Regex::new("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}").unwrap();
    let (mut tried, mut missed) = (BTreeMap::<_, usize>::new(), BTreeMap::<_, Vec<_>>::new());
    for case in cases {
        let decision = match server.try_review(attributes(&case), Default::default()).await {
            Err(status) if status.code() == tonic::Code::InvalidArgument => proto::Decision::default(),
            decided => decided.unwrap(),
        };
        for (score, is_earned) in scores(&case["expect"], &decision, &uid) {
            *tried.entry(score).or_default() += 1;
            if !is_earned {
                missed.entry(score).or_default().push(case["name"].to_string());
            }
        }
    }
    for (score, bar) in bars {
        let missed = missed.remove(score).unwrap_or_default();
        assert!(
            (tried[score] - missed.len()) * 1000 >= bar * tried[score],
            "{score} of {}: {missed:#?}",
            tried[score]
        );
    }
}

#[tokio::test]
async fn as_kubernetes_1_34() {
    replay("1.34", BARS).await;
}

#[tokio::test]
async fn as_kubernetes_1_35() {
    replay("1.35", BARS).await;
}

#[tokio::test]
async fn as_kubernetes_1_36() {
    replay("1.36", BARS).await;
}

#[tokio::test]
async fn as_kubernetes_1_37() {
    replay("1.37", BARS).await;
}

#[tokio::test]
async fn definitions_their_objects_and_policies() {
    for sample in ["custom-1.34", "custom-1.37", "rules-1.34", "rules-1.37"] {
        replay(sample, BARS).await;
    }
}

/// Cases that are too rare for a random sample, many of them on subresources.
#[tokio::test]
async fn every_rare_case() {
    for release in ["1.34", "1.35", "1.36", "1.37"] {
        replay(&format!("rare-{release}"), BARS.map(|(score, _)| (score, 1000))).await;
    }
}
