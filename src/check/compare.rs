//! Compares the runs of one input as several Kubernetes releases.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::finding::Finding;
use super::judgement::{Judgement, Verdict};
use super::random::settle_token_volume;
use super::summary::{Comparison, Conclusion, Run};
use crate::engine::StartError;
use crate::object::{Text, Value};

/// How an object fares in one release, where that is not as in the release before.
pub(super) struct Difference {
    pub(super) from: Side,
    pub(super) to: Side,
    /// The objects that come out differently: each one's kind, and its two results.
    pub(super) results: Vec<(Text, Value, Value)>,
}

pub(super) struct Side {
    pub(super) version: String,
    pub(super) verdict: Verdict,
    /// The violations, warnings and audits that the other release does not have.
    pub(super) only_here: Vec<String>,
}

impl Difference {
    pub(super) fn breaks(&self) -> bool {
        self.from.verdict == Verdict::Admitted && self.to.verdict >= Verdict::Denied
    }
}

/// Each release loads the state anew.
pub(super) fn require_files(state: &[PathBuf]) -> Result<(), StartError> {
    match state.iter().find(|path| path.exists() && !path.is_file() && !path.is_dir()) {
        Some(pipe) => Err(StartError::about(
            pipe.display(),
            "a pipe cannot be read for each release; save it to a file",
        )),
        None => Ok(()),
    }
}

/// The last run, with only the findings that differ, and those that no release could decide.
pub(super) fn differences(mut runs: Vec<Run>) -> Option<Run> {
    let mut differences: Vec<Vec<_>> = runs.last()?.findings.iter().map(|_| Vec::new()).collect();
    for (earlier, later) in runs.iter().zip(runs.iter().skip(1)) {
        for ((from, to), found) in earlier.findings.iter().zip(&later.findings).zip(&mut differences) {
            let versions = [earlier, later].map(|run| run.summary.kubernetes_version.as_str());
            found.extend(difference(versions, from, to));
        }
    }
    let versions = runs.iter().map(|run| run.summary.kubernetes_version.clone()).collect();
    let differing = differences.iter().filter(|found| !found.is_empty()).count();
    let breaking = differences.iter().filter(|found| found.iter().any(Difference::breaks)).count();

    let Run { mut findings, mut summary, .. } = runs.pop()?;
    for (finding, found) in findings.iter_mut().zip(differences) {
        finding.differences = found;
    }
    findings.retain(|finding| !finding.differences.is_empty() || finding.verdict() == Verdict::Undecided);
    summary.comparison = Some(Comparison { versions, differing, breaking });
    let conclusion = if findings.iter().any(|finding| finding.differences.is_empty()) {
        Conclusion::Undecided
    } else if breaking > 0 {
        Conclusion::Failed
    } else {
        Conclusion::Passed
    };
    Some(Run { findings, summary, conclusion })
}

fn difference([earlier, later]: [&str; 2], from: &Finding, to: &Finding) -> Option<Difference> {
    let said_before = remarks(from);
    let said_after = remarks(to);
    let mut results = Vec::new();
    for (before, after) in from.judgements().zip(to.judgements()) {
        let both_admit = before.verdict == Verdict::Admitted && after.verdict == Verdict::Admitted;
        let (old, new) = (comparable(before), comparable(after));
        // A Deployment's template differs in its ReplicaSet too.
        if both_admit && old != new && (results.is_empty() || after.subject.kind != "ReplicaSet") {
            results.push((after.subject.kind.clone(), old, new));
        }
    }
    if from.verdict() == to.verdict() && said_before == said_after && results.is_empty() {
        return None;
    }
    let side = |version: &str, finding: &Finding, own: &BTreeSet<String>, other| Side {
        version: version.into(),
        verdict: finding.verdict(),
        only_here: own.difference(other).cloned().collect(),
    };
    Some(Difference {
        from: side(earlier, from, &said_before, &said_after),
        to: side(later, to, &said_after, &said_before),
        results,
    })
}

fn remarks(finding: &Finding) -> BTreeSet<String> {
    let mut said = BTreeSet::new();
    for judgement in finding.judgements() {
        said.extend(judgement.cause.iter().map(|cause| format!("error: {cause}")));
        said.extend(judgement.denials().map(|denial| format!("denial: {}", denial.status.message)));
        said.extend(finding.warnings(judgement).map(|warning| format!("warning: {}", warning.message)));
        said.extend(judgement.audits.iter().map(|audit| format!("audit: {audit}")));
    }
    said
}

/// Without what is random, and without the status.
fn comparable(judgement: &Judgement) -> Value {
    let mut object = judgement.result.clone();
    if object.is_null() {
        return object;
    }
    settle_token_volume(&mut object);
    object.remove("status");
    object["metadata"].remove("creationTimestamp");
    object["metadata"]["name"] = judgement.subject.name.clone().into();
    // A Job and its Pods have its uid in labels and in the selector.
    let owners = object["metadata"]["ownerReferences"].items().iter();
    let uids: Vec<_> = owners.chain([&object["metadata"]]).map(|it| it["uid"].clone()).collect();
    replace_all(&mut object, &uids);
    object
}

fn replace_all(value: &mut Value, uids: &[Value]) {
    match value {
        Value::Map(members) => members.iter_mut().for_each(|(_, member)| replace_all(member, uids)),
        Value::List(_) => value.items_mut().iter_mut().for_each(|item| replace_all(item, uids)),
        Value::String(text) if uids.iter().any(|uid| uid.as_str() == Some(text.as_str())) => {
            *text = "UID".into()
        }
        _ => {}
    }
}
