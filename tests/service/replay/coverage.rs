//! Every plugin is held to a recording: it refuses a recorded case, or a case fails once it is switched off.

use std::collections::BTreeSet;

use admitd::KubernetesVersion;
use serde_json::Value;

use super::{Mode, decide, judge, load, start, stem, stored};
use crate::support::{WebhookServer, admitd};

/// The plugins that refuse nothing, each with a recording of what it changes.
const MUTATORS: [(&str, &str); 8] = [
    ("DefaultIngressClass", "default-ingress-class"),
    ("DefaultStorageClass", "default-storage-class"),
    ("DefaultTolerationSeconds", "default-toleration-seconds"),
    ("ExtendedResourceToleration", "extended-resource-toleration"),
    ("PodGroupProtection", "pod-groups"),
    ("PodTopologyLabels", "pod-topology-labels"),
    ("StorageObjectInUseProtection", "default-storage-class"),
    ("TaintNodesByCondition", "taint-nodes-by-condition"),
];

const UNRECORDED: [&str; 3] = [
    // It does nothing.
    "AlwaysAdmit",
    // Its refusals depend on the clock; tests/e2e/test_event_rate_limit.py compares them with a server's.
    "EventRateLimit",
    // The recorder has no backend for it; webhooks/image_policy.rs has its tests.
    "ImagePolicyWebhook",
];

#[test]
fn every_plugin_refuses_a_recorded_case_or_is_a_known_mutator() {
    let mut plugins = BTreeSet::new();
    let mut held: BTreeSet<_> = MUTATORS.iter().map(|(plugin, _)| plugin.to_string()).collect();
    for release in KubernetesVersion::all() {
        let table = admitd().args(["plugins", &format!("--kubernetes-version={release}")]).output().unwrap();
        for row in String::from_utf8(table.stdout).unwrap().lines().skip(1) {
            plugins.insert(row.split_whitespace().nth(1).unwrap().to_owned());
        }
        for path in stored::every_file(release) {
            let recording: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
            let cases = recording["cases"].as_array().unwrap().iter();
            held.extend(cases.filter_map(|case| case["expect"]["deniedBy"].as_str()).map(String::from));
        }
    }
    assert_eq!(Vec::from_iter(plugins.difference(&held)), UNRECORDED);
}

#[tokio::test]
async fn without_a_mutator_its_recording_fails() {
    let hooks = WebhookServer::start().await;
    for (plugin, name) in MUTATORS {
        let mut found = KubernetesVersion::all()
            .flat_map(|release| stored::every_file(release).map(move |path| (release, path)));
        let (release, path) = found.find(|(_, path)| stem(path) == name).expect(name);
        let mut recording = load(&path, &hooks);
        let mut flags = recording["flags"].as_array().cloned().unwrap_or_default();
        flags.retain(|flag| *flag != format!("--enable-admission-plugins={plugin}"));
        flags.push(format!("--disable-admission-plugins={plugin}").into());
        recording["flags"] = flags.into();
        let server = start(&recording, release).await;
        let mut failures = 0;
        for case in recording["cases"].as_array().unwrap() {
            let decision = decide(&server, Mode::Review, case["request"].clone()).await.unwrap();
            failures += usize::from(judge::judge(case, &decision, &hooks.counts()).is_err());
        }
        assert_ne!(failures, 0, "{name} passes without {plugin}");
    }
}
