//! Decodes what kube-apiserver itself has encoded, whole and damaged.

use super::*;
use crate::api::Release;
use crate::api::schema::tests::{compare, recorded_objects};

/// Each stored object, as JSON and as protobuf.
fn decode_body(body: &[u8]) -> Result<Value, ProtobufError> {
    decode_protobuf(body, Release::for_tests().catalog())
}

#[test]
fn both_encodings_of_an_object_are_the_same_object() {
    let mut faults = Vec::new();
    let mut checked = 0;
    for (release, recording) in recorded_objects("prepared.json") {
        for case in recording["cases"].items().iter().filter(|case| !case["protobuf"].is_null()) {
            let mut json = case["stored"].clone();
            let api_type = release.catalog().by_kind(&GroupVersionKind::of(&json)).unwrap();
            let encoded = STANDARD.decode(case["protobuf"].text()).unwrap();
            let mut decoded = decode_protobuf(&encoded, release.catalog()).unwrap();
            [&mut json, &mut decoded].into_iter().for_each(|object| api_type.normalize(object).unwrap());
            compare(json["kind"].text(), Some(&json), Some(&decoded), &mut faults);
            checked += 1;
        }
    }
    assert!(checked > 50 && faults.is_empty(), "{}", faults.join("\n"));
}

fn field(number: u8, content: &[u8]) -> Vec<u8> {
    [&[number << 3 | 2, content.len().try_into().unwrap()], content].concat()
}

fn body(kind: &str, object: &[u8]) -> Vec<u8> {
    [MAGIC, &field(1, &[field(1, b"v1"), field(2, kind.as_bytes())].concat()), &field(2, object)].concat()
}

#[test]
fn a_repeated_message_is_merged_as_go_merges_it() {
    let (name, namespace) = (field(1, &field(1, b"a")), field(1, &field(3, b"b")));
    let decoded = decode_body(&body("ConfigMap", &[name, namespace].concat())).unwrap();
    assert_eq!((decoded.name(), decoded.namespace()), ("a", "b"));
}

#[test]
fn what_cannot_be_told_in_json_is_refused() {
    let whole = body("ConfigMap", &field(1, &field(1, b"name")));
    assert!(decode_body(&whole).is_ok());
    assert_eq!(decode_body(&whole[1..]), Err(ProtobufError::Prefix));
    assert!(matches!(decode_body(&body("Train", b"")), Err(ProtobufError::UnknownKind(_))));
    let (cut_off, unknown_field, not_text) = (
        whole[..whole.len() - 1].to_vec(),
        body("ConfigMap", &field(15, b"x")),
        body("ConfigMap", &field(1, &field(1, b"\xff"))),
    );
    for damaged in [cut_off, unknown_field, not_text] {
        assert!(matches!(decode_body(&damaged), Err(ProtobufError::Malformed(_))), "{damaged:?}");
    }
}
