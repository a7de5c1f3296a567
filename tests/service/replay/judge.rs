//! What counts as the recorded decision. It is the rule of `judge` in tests/conformance/replay.py.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::{Map, Value, json};

use crate::support::proto;

static TOKEN_VOLUME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"kube-api-access-\w{5}\b").unwrap());
const OWN_ANNOTATIONS: [&str; 2] = ["patch.webhook.admission.k8s.io/", "admitd"];
const COMMON_CEL_ERRORS: [&str; 6] = [
    "no such key",
    "no such overload",
    "operation cancelled",
    "composited variable",
    "division by zero",
    "integer overflow",
];

/// The first way in which a decision differs. `calls` counts the calls of each webhook.
pub fn judge(case: &Value, decision: &proto::Decision, calls: &Value) -> Result<(), String> {
    let (expect, sent) = (&case["expect"], &case["request"]["object"]);
    if expect["allowed"] != decision.allowed {
        return Err(format!("want {}, got {:?}", expect["status"], decision.status));
    }
    let (mut want, mut got) = (json!({"calls": expect["calls"]}), json!({"calls": calls}));
    if let Some(status) = &decision.status {
        let prefix = expect["status"]["messagePrefix"].as_str().unwrap_or_default();
        let mut details: Map<_, _> = serde_json::from_str(&status.details).unwrap_or_default();
        if !prefix.is_empty() {
            details.remove("causes");
        }
        let fields = json!({
            "code": status.code, "reason": status.reason, "message": status.message,
            "messagePrefix": status.message.get(..prefix.len()), "details": details,
        });
        for (key, value) in expect["status"].as_object().unwrap() {
            (want["status"][key], got["status"][key]) = (gist(value), gist(&fields[key]));
        }
        (want["deniedBy"], got["deniedBy"]) = (expect["deniedBy"].clone(), json!(decision.denied_by));
        want["phase"] = json!(format!("PHASE_{}", expect["phase"].as_str().unwrap().to_uppercase()));
        got["phase"] = json!(decision.phase().as_str_name());
    } else {
        assert!(decision.allowed, "a denial without a status");
        want["object"] = number_token_volumes(expect.get("object").unwrap_or(sent), sent);
        got["object"] = number_token_volumes(&serde_json::from_str(&decision.object).unwrap(), sent);
    }
    add_remarks(&mut want, &expect["warnings"], &expect["auditAnnotations"]);
    add_remarks(&mut got, &json!(decision.warnings), &json!(decision.audit_annotations));
    compare(&want, &got)
}

/// The first way in which an AdmissionReview misreports the request to a webhook.
pub fn review(request: &Value, review: &Value) -> Result<(), String> {
    let told = |source: &Value, kind: &str, resource: &str| {
        let mut told = json!({"requestKind": source[kind], "requestResource": source[resource]});
        for key in ["operation", "name", "namespace", "subResource", "userInfo", "dryRun", "options"] {
            if source[key] != "" && source[key] != false {
                told[key] = source[key].clone();
            }
        }
        for key in ["object", "oldObject"] {
            told[key] = source[key].is_object().into();
        }
        json!({"AdmissionReview": told})
    };
    compare(&told(request, "kind", "resource"), &told(review, "requestKind", "requestResource"))
}

/// Compares without what Go's serializer adds or omits at will.
pub fn compare(want: &Value, got: &Value) -> Result<(), String> {
    first_difference(&canonical(want), &canonical(got), "")
}

fn add_remarks(side: &mut Value, warnings: &Value, annotations: &Value) {
    let warnings: BTreeSet<_> =
        warnings.as_array().into_iter().flatten().map(|text| gist(text).to_string()).collect();
    side["warnings"] = json!(warnings);
    for (key, value) in annotations.as_object().into_iter().flatten() {
        if !OWN_ANNOTATIONS.iter().any(|own| key.starts_with(own)) {
            let text = value.as_str().unwrap();
            let parsed = text.starts_with(['[', '{']).then(|| serde_json::from_str(text).ok()).flatten();
            side["auditAnnotations"][key] = gist(parsed.as_ref().unwrap_or(value));
        }
    }
}

fn canonical(value: &Value) -> Value {
    match value {
        Value::Object(members) => {
            let kept =
                members.iter().map(|(key, value)| (key.clone(), canonical(value))).filter(|(key, value)| {
                    let empty =
                        value.is_null() || *value == json!([]) || (*value == json!({}) && key != "emptyDir");
                    !empty && key != "deprecated.daemonset.template.generation"
                });
            Value::Object(kept.collect())
        }
        Value::Array(items) => items.iter().map(canonical).collect(),
        other => other.clone(),
    }
}

/// Replaces each new token volume's random name with its rank, so that mounts must still agree with volumes.
fn number_token_volumes(object: &Value, sent: &Value) -> Value {
    let (text, given, mut seen) = (object.to_string(), sent.to_string(), Vec::new());
    let numbered = TOKEN_VOLUME.replace_all(&text, |found: &Captures| {
        let name = found[0].to_owned();
        if given.contains(&name) {
            return name;
        }
        if !seen.contains(&name) {
            seen.push(name.clone());
        }
        format!("kube-api-access-#{}", seen.iter().position(|known| *known == name).unwrap())
    });
    serde_json::from_str(&numbered).unwrap()
}

/// Cuts the end of each message where it is a Go library's wording.
fn gist(value: &Value) -> Value {
    match value {
        Value::Object(members) => {
            members.iter().map(|(key, value)| (key.clone(), gist(value))).collect::<Map<_, _>>().into()
        }
        Value::Array(items) => items.iter().map(gist).collect(),
        Value::String(text) => {
            let text = TOKEN_VOLUME.replace_all(text, "kube-api-access-#");
            let kept = &text[..library_wording(&text).unwrap_or(text.len())];
            kept.strip_suffix(": , <nil>").unwrap_or(kept).into()
        }
        other => other.clone(),
    }
}

/// Where the library's wording starts.
fn library_wording(text: &str) -> Option<usize> {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| {
        let markers = "JSON Patch:|match these scopes:|no such overload|error applying patch:|Internal error occurred:\
                       |resulted in error:|fails to evaluate:";
        Regex::new(markers).unwrap()
    });
    let cuts = |marker: &regex::Match| {
        let rest = &text[marker.end()..];
        let goes_on_with = |starts: &[&str]| {
            rest.strip_prefix(' ').is_some_and(|rest| starts.iter().any(|start| rest.starts_with(start)))
        };
        match marker.as_str() {
            "error applying patch:" => !rest.contains("may not mutate atomic"),
            "Internal error occurred:" => !goes_on_with(&["admission webhook", "failed calling webhook"]),
            "resulted in error:" | "fails to evaluate:" => !goes_on_with(&COMMON_CEL_ERRORS),
            _ => true,
        }
    };
    MARKER.find_iter(text).find(cuts).map(|marker| marker.end())
}

fn first_difference(want: &Value, got: &Value, at: &str) -> Result<(), String> {
    match (want, got) {
        (Value::Object(a), Value::Object(b)) => a
            .keys()
            .chain(b.keys())
            .try_for_each(|key| first_difference(&want[key], &got[key], &format!("{at}/{key}"))),
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => (0..a.len())
            .try_for_each(|index| first_difference(&a[index], &b[index], &format!("{at}/{index}"))),
        (Value::Number(a), Value::Number(b)) if a.is_f64() != b.is_f64() && a.as_f64() == b.as_f64() => {
            Ok(())
        }
        _ if want == got => Ok(()),
        _ => Err(format!("{at}: want {:.500}, got {:.500}", want.to_string(), got.to_string())),
    }
}

#[test]
fn the_judge_notices_each_kind_of_difference() {
    let case = json!({"request": {"object": {"a": 1}}, "expect": {"allowed": true, "warnings": ["w"]}});
    let right = proto::Decision {
        allowed: true,
        object: r#"{"a":1,"b":{}}"#.into(),
        warnings: vec!["w".into()],
        ..Default::default()
    };
    assert_eq!(judge(&case, &right, &json!({})), Ok(()));
    assert!(judge(&case, &right, &json!({"hook": 1})).is_err());
    for wrong in [
        proto::Decision { allowed: false, ..right.clone() },
        proto::Decision { object: r#"{"a":2}"#.into(), ..right.clone() },
        proto::Decision { warnings: Vec::new(), ..right.clone() },
        proto::Decision { audit_annotations: [("x/y".into(), "z".into())].into(), ..right.clone() },
    ] {
        assert!(judge(&case, &wrong, &json!({})).is_err(), "{wrong:?}");
    }
    let denial = json!({"expect": {
        "allowed": false, "deniedBy": "", "phase": "unspecified", "status": {"details": {"name": "a"}},
    }});
    let denied = |details: &str| proto::Decision {
        status: Some(proto::Status { details: details.into(), ..Default::default() }),
        ..Default::default()
    };
    assert_eq!(judge(&denial, &denied(r#"{"name":"a"}"#), &json!({})), Ok(()));
    assert!(judge(&denial, &denied(r#"{"name":"b"}"#), &json!({})).is_err());
    assert!(judge(&denial, &denied(""), &json!({})).is_err());
    assert_eq!(gist(&json!("x resulted in error: odd words")), "x resulted in error:");
    assert_eq!(gist(&json!("x resulted in error: no such key: a")), "x resulted in error: no such key: a");
}
