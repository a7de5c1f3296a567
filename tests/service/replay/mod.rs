//! Replays the recordings of each release through the real server, in the three modes of replay.py.
//! `RECORDINGS=webhook,priority` narrows the run to the files whose names start so.
//!
//! A case that later releases answer alike is replayed in full where it was recorded, and once more on the
//! newest release. `RELEASES=all` replays every case in every mode on every release.

mod coverage;
mod judge;
mod known_failures;
mod stored;

use std::fs;
use std::path::{Path, PathBuf};

use admitd::KubernetesVersion;
use futures::StreamExt;
use serde_json::Value;

use crate::support::{Launch, Server, WebhookServer, proto};

#[derive(Clone, Copy, Debug)]
enum Mode {
    Review,
    /// Objects as their author wrote them.
    Submitted,
    /// Admit for a patch, then Validate.
    Split,
}

const EVERY_MODE: &[Mode] = &[Mode::Review, Mode::Submitted, Mode::Split];

/// The limit on warnings spans both phases, and Admit cannot know what Validate will add. Nor can Validate know an
/// order of metrics that autoscaling/v1 has no place for.
const NEED_ONE_CALL: [&str; 3] = [
    "one character more cuts every warning to 256",
    "cut warnings stop once they fill 4096 characters",
    "a patch at v2 of v1",
];

pub fn recordings() -> impl Iterator<Item = PathBuf> {
    stored::files(KubernetesVersion::default())
}

/// A recording, with its webhooks at this server.
pub fn load(path: &Path, hooks: &WebhookServer) -> Value {
    let text = fs::read_to_string(path).unwrap();
    serde_json::from_str(
        &text.replace("WEBHOOK_HOST", &hooks.address).replace("WEBHOOK_CA", &hooks.ca_bundle()),
    )
    .unwrap()
}

#[tokio::test]
async fn every_recording_gets_its_recorded_decisions() {
    let is_exhaustive = std::env::var("RELEASES").is_ok_and(|releases| releases == "all");
    let mut replays = Vec::new();
    for release in KubernetesVersion::all() {
        for part in stored::parts(release) {
            if is_exhaustive || part.recorded_on == release {
                replays.push(replay(part, release, EVERY_MODE));
            } else {
                replays.push(replay(part, release, &[Mode::Review]));
            }
        }
    }
    let results = futures::stream::iter(replays).buffer_unordered(3).concat().await;
    let mut faults: Vec<_> = results.iter().filter_map(|result| result.clone().err()).collect();
    faults.sort();
    let mended = known_failures::remove(&mut faults);
    assert!(!results.is_empty(), "no recording matches");
    assert!(faults.is_empty(), "{} of {} failed:\n{}", faults.len(), results.len(), faults.join("\n"));
    if std::env::var("RECORDINGS").is_err() {
        assert!(mended.is_empty(), "these pass now, so take them off the list: {mended:?}");
    }
}

/// The first release's `admitd snapshot` wrote the file from this scenario's cluster, and it names no version.
#[tokio::test]
async fn a_snapshot_of_the_first_release_still_means_1_34() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance");
    let snapshot = folder.join("first-release-snapshot.yaml");
    let server = Launch::new().flag(format!("--state={}", snapshot.display())).start().await;
    let recording = fs::read(folder.join("cases/pod-security-releases.json")).unwrap();
    let recording: Value = serde_json::from_slice(&recording).unwrap();
    let cases = recording["cases"].as_array().unwrap();
    for case in cases {
        let decision = decide(&server, Mode::Review, case["request"].clone()).await.unwrap();
        assert_eq!(judge::judge(case, &decision, &Value::Null), Ok(()), "{}", case["name"]);
    }
    assert!(!cases.is_empty());
}

pub fn stem(path: &Path) -> &str {
    path.file_stem().unwrap().to_str().unwrap()
}

async fn start(recording: &Value, release: KubernetesVersion) -> Server {
    let mut launch = Launch::new().state(recording["state"].as_array().unwrap());
    // The oldest release is also what no flag means.
    if release != KubernetesVersion::default() {
        launch = launch.flag(format!("--kubernetes-version={release}"));
    }
    for flag in recording["flags"].as_array().into_iter().flatten() {
        launch = launch.flag(flag.as_str().unwrap());
    }
    if let Some(configuration) = recording.get("admissionConfig") {
        launch = launch.file("admission.json", configuration.to_string());
        launch = launch.flag("--admission-control-config-file=admission.json");
    }
    launch.start().await
}

async fn replay(part: stored::Part, release: KubernetesVersion, modes: &[Mode]) -> Vec<Result<(), String>> {
    let hooks = WebhookServer::start().await;
    let recording = load(&part.path, &hooks);
    let cases = recording["cases"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|case| part.cases.contains(case["name"].as_str().unwrap()));
    let mut server = start(&recording, release).await;
    let mut results = Vec::new();
    for &mode in modes {
        // A request that is no dry run can leave something behind, such as an empty bucket.
        if !matches!(mode, Mode::Review) && cases.clone().any(|case| case["request"]["dryRun"] != true) {
            server = start(&recording, release).await;
        }
        for case in cases.clone() {
            if matches!(mode, Mode::Split) && NEED_ONE_CALL.iter().any(|name| case["name"] == *name) {
                continue;
            }
            let mut request = case["request"].clone();
            if let Mode::Submitted = mode {
                let Some(submitted) = case.get("submitted") else { continue };
                request["object"] = submitted.clone();
            }
            hooks.script(case["hooks"].clone());
            let decision = decide(&server, mode, request.clone()).await.map_err(|status| status.to_string());
            let result = decision.and_then(|decision| {
                judge::judge(case, &decision, &hooks.counts())?;
                hooks.calls().iter().try_for_each(|call| judge::review(&request, &call.body["request"]))
            });
            results.push(result.map_err(|fault| {
                format!("{release} {}: {mode:?}: {}: {fault}", stem(&part.path), case["name"])
            }));
        }
    }
    results
}

/// The decision, with its object filled in even if it is unchanged.
async fn decide(server: &Server, mode: Mode, mut request: Value) -> tonic::Result<proto::Decision> {
    let mut decision = if let Mode::Split = mode {
        let reply = Some(proto::ReplyOptions { patch: true, ..Default::default() });
        let admit = proto::AdmitRequest { attributes: Some(attributes(&request)), reply };
        let first = server.client().admit(admit).await?.into_inner().decision.unwrap();
        if !first.allowed {
            return Ok(first);
        }
        if !first.patch.is_empty() {
            let patch: json_patch::Patch = serde_json::from_str(&first.patch).unwrap();
            json_patch::patch(&mut request["object"], &patch).unwrap();
        }
        let validate = proto::ValidateRequest { attributes: Some(attributes(&request)), reply: None };
        let mut second = server.client().validate(validate).await?.into_inner().decision.unwrap();
        second.warnings.extend(first.warnings);
        second.audit_annotations.extend(first.audit_annotations);
        second
    } else {
        server.try_review(attributes(&request), proto::ReplyOptions::default()).await?
    };
    if decision.object.is_empty() {
        decision.object = request["object"].to_string();
    }
    Ok(decision)
}

fn attributes(request: &Value) -> proto::Attributes {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let texts = |list: &Value| list.as_array().into_iter().flatten().map(text).collect();
    let document = |key| request.get(key).map(Value::to_string).unwrap_or_default();
    let (kind, resource, user) = (&request["kind"], &request["resource"], &request["userInfo"]);
    let extra = user["extra"].as_object().into_iter().flatten();
    proto::Attributes {
        uid: String::new(),
        operation: proto::Operation::from_str_name(&format!("OPERATION_{}", text(&request["operation"])))
            .unwrap()
            .into(),
        kind: Some(proto::GroupVersionKind {
            group: text(&kind["group"]),
            version: text(&kind["version"]),
            kind: text(&kind["kind"]),
        }),
        resource: Some(proto::GroupVersionResource {
            group: text(&resource["group"]),
            version: text(&resource["version"]),
            resource: text(&resource["resource"]),
        }),
        subresource: text(&request["subResource"]),
        namespace: text(&request["namespace"]),
        name: text(&request["name"]),
        object: document("object"),
        old_object: document("oldObject"),
        options: document("options"),
        dry_run: request["dryRun"] == true,
        user_info: Some(proto::UserInfo {
            username: text(&user["username"]),
            uid: text(&user["uid"]),
            groups: texts(&user["groups"]),
            extra: extra
                .map(|(key, items)| (key.clone(), proto::ExtraValue { items: texts(items) }))
                .collect(),
        }),
        ..proto::Attributes::default()
    }
}
