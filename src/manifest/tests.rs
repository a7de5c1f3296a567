//! Each way of saving a manifest, and each way of getting one wrong.

use proptest::prelude::*;

use super::*;
use crate::object::{MAX_DEPTH, document, seeded};

fn one(text: &str) -> Value {
    read_one(text.as_bytes()).unwrap()
}

/// The kind and line of each object.
fn outline(bytes: impl AsRef<[u8]>) -> String {
    let manifests = read(bytes.as_ref()).unwrap();
    manifests.iter().map(|m| format!("{}@{}", m.object["kind"].text(), m.line)).collect::<Vec<_>>().join(" ")
}

fn error(bytes: impl AsRef<[u8]>) -> String {
    read(bytes.as_ref()).unwrap_err().to_string()
}

#[test]
fn scalars_follow_yaml_1_1() {
    assert_eq!(
        one("[yes, No, ON, off, y, N, ~, Null]"),
        document!([true, false, true, false, true, false, null, null])
    );
    assert_eq!(
        one("[010, 0o17, 0x1F, -0b11, 1_000, +7, 09, 1.0, 1e3, .5, 18446744073709551615]"),
        document!([8, 15, 31, -3, 1000, 7, 9, 1, 1000, 0.5, u64::MAX])
    );
    assert_eq!(
        one("[2024-01-02, 12:30, 1.2.3, 0x, 1e999, -inf, yEs, '010', \"no\", 500m]"),
        document!(["2024-01-02", "12:30", "1.2.3", "0x", "1e999", "-inf", "yEs", "010", "no", "500m"])
    );
    assert_eq!(one("[!!str 1, !!int '2', !!binary aGk=, !own 3]"), document!(["1", 2, "hi", "3"]));
    assert_eq!(
        one("{80: a, on: b, 1.5: c, 0x10: d}"),
        document!({"80": "a", "true": "b", "1.5": "c", "16": "d"})
    );
    assert_eq!(one(r#"{"replicas": 3.0}"#), document!({"replicas": 3}));
}

#[test]
fn merges_as_kubectl_does() {
    let merged = one(
        "a: &a {p: 1, q: 1}\nb: &b {q: 2, r: 2}\nc: {<<: [*a, *b], r: 3}\nd: {p: 4, <<: *a}\ne: {'<<': 5}",
    );
    assert_eq!(merged["c"], document!({"p": 1, "q": 1, "r": 3}));
    assert_eq!(merged["d"], document!({"p": 1, "q": 1}));
    assert_eq!(merged["e"], document!({"<<": 5}));
}

#[test]
fn skips_comments_and_empty_documents() {
    assert_eq!(
        outline("# top\n---\n---\n# Source: a\nkind: A\n--- # next\nnull\n---\n\nkind: B\n...\n---\n"),
        "A@5 B@10"
    );
    assert_eq!(outline(""), "");
    assert_eq!(outline("# note\n".repeat(500) + "kind: A"), "A@501");
}

#[test]
fn reads_json_streams_and_yaml_that_starts_like_one() {
    assert_eq!(outline("\n{\"kind\":\"A\"}{\"kind\":\"B\"}\n\t{\n\"kind\":\"C\"}"), "A@2 B@2 C@3");
    assert_eq!(outline("{\"kind\":\"A\"}\n---\n{kind: B}\n---\nkind: C"), "A@1 B@3 C@5");
}

#[test]
fn flattens_lists_with_each_items_line() {
    assert_eq!(
        outline("kind: List\nitems:\n- kind: A\n  spec: {items: [1]}\n- kind: List\n  items: [{kind: B}]"),
        "A@3 B@5"
    );
    assert_eq!(
        outline("{\"items\": [\n{},\n\n{}], \"kind\": \"PodList\"}\n{\"kind\": \"A\"}"),
        "Pod@2 Pod@4 A@5"
    );
    assert_eq!(outline("kind: List\n---\nkind: PodList\nitems:\n---\nkind: AllowList"), "AllowList@6");
    assert_eq!(outline("kind: Other\nitems: [{kind: A}]"), "A@2");
    let pods = read(b"{apiVersion: v1, kind: PodList, items: [{}]}").unwrap();
    assert_eq!(pods[0].object, document!({"apiVersion": "v1", "kind": "Pod"}));
}

#[test]
fn reads_every_encoding_and_line_ending() {
    for text in ["kind: É\r\nnote: |\r\n  a\r\n  b\r\n", "{\"kind\": \"É\",\r\n\"note\": \"a\\nb\\n\"}"] {
        let marked = format!("\u{feff}{text}");
        let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect::<Vec<_>>();
        for bytes in [text.into(), marked.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
            assert_eq!(read_one(&bytes), Ok(document!({"kind": "É", "note": "a\nb\n"})));
        }
    }
}

#[test]
fn read_one_stops_after_the_first_document() {
    assert_eq!(one("---\n---\nitems: [1]\n---\nb: ["), document!({"items": [1]}));
    assert_eq!(one("# nothing"), Value::Null);
}

#[test]
fn errors_give_line_and_cause() {
    assert_eq!(error("a: 1\n--- {b: 2}"), "line 2: kubectl takes nothing but a comment after ---");
    assert_eq!(error("a: 1\nb: [!!str, c]"), "line 2: a tag needs a blank after it");
    assert_eq!(
        error("a: 1\n---\nb: 'c\nd: 2"),
        "line 5: found unexpected end of stream, while scanning a quoted scalar that starts on line 3"
    );
    assert_eq!(error("kind: List\nitems:\n- {}\n- text"), "line 4: expected an object, found a string");
    assert_eq!(error("kind: List\nitems: {}"), "line 1: items: expected a list, found a map");
    assert_eq!(error("a: &a\n  b: *a"), "line 2: an alias must come after the whole value of its anchor");
    assert_eq!(error("a:\n  <<: 1"), "line 2: << takes a map or a list of maps");
    assert!(error("a: 1\n\0b: 2").starts_with("line 2: control characters"));
    assert!(error("a: 1\nb: {{ .Values.b }}").starts_with("line 2: a key cannot be a map"));
    assert_eq!(error("a:\u{a0}1\nb: 2"), "line 1: a no-break space follows a colon: use a blank");
    assert!(error("a: .inf").starts_with("line 1: JSON has no .inf"));
    assert!(error("a: &a 1\n---\nb: *a").starts_with("line 3: "));
    assert_eq!(error("a:\n\tb: 1"), "line 2: a tab cannot indent: use blanks");
    assert!(error("{}\n{}\n{\"a\":").starts_with("line 3: EOF while parsing"));
}

#[test]
fn refuses_alias_bombs_and_deep_nesting() {
    let level = |n: usize| format!("a{}: &a{0} [{}]\n", n + 1, format!("*a{n},").repeat(9));
    let bomb = "a0: &a0 x\n".to_owned() + &(0..30).map(level).collect::<String>();
    assert!(error(bomb).ends_with("aliases expand to too much data"));

    let nested = |depth, inner: &str| "[".repeat(depth) + inner + &"]".repeat(depth);
    assert!(read_one(nested(MAX_DEPTH, "").as_bytes()).is_ok());
    assert!(read_one(nested(MAX_DEPTH + 1, "").as_bytes()).is_err());
    for opener in ["[", "- ", "{a: ", "{\"a\":", "? "] {
        assert!(read(opener.repeat(100_000).as_bytes()).is_err(), "{opener}");
    }
    let stacked = format!("a: &a {}\nb: {}", nested(200, ""), nested(200, "*a"));
    assert_eq!(error(stacked), "line 2: nested deeper than 256 levels");
}

#[test]
fn writes_in_kubectls_layout() {
    let text = "args:\n- --v=1\n- \"no\"\n- - \"010\"\n- a: {}\n  b: []\ndata:\n  at: \"2024-01-02T03:04:05Z\"\n  \
        script: |\n    a\n\n      b\n  size: 500m\n";
    assert_eq!(to_yaml(&one(text)), text);
}

fn documents() -> impl Strategy<Value = Value> {
    let text =
        || prop_oneof!["[-a0.:# \n_<~y'\"\\\\é\t\u{85}\u{2028}]{0,6}", "(?s).{0,4}", "[a\u{1}]{95,105}"];
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<i64>().prop_map(Value::from),
        prop::num::f64::NORMAL.prop_map(scalar::from_float),
        text().prop_map(Value::from),
    ];
    leaf.prop_recursive(3, 20, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((text(), inner), 0..4).prop_map(|m| Value::Map(m.into_iter().collect())),
        ]
    })
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn what_is_written_reads_back_the_same(document in documents()) {
        let text = to_yaml(&document);
        prop_assert_eq!(read_one(text.as_bytes()), Ok(document), "{}", text);
    }
}

#[test]
fn takes_what_kubectl_takes() {
    assert_eq!(
        one("a: \"v\"# note\nb: [cat, -]\nc: [\n\t1\n]"),
        document!({"a": "v", "b": ["cat", "-"], "c": [1]})
    );
    assert_eq!(
        one(r#"["it\'s \\\' hi!, \'", 'a\', b\'c, d!, !!str 1]"#),
        document!(["it's \\' hi!, '", "a\\", "b\\'c", "d!", "1"])
    );
    assert_eq!(outline("kind: A\n---# note\n\u{feff}kind: B\nb: 1\n"), "A@1 B@3");
}

#[test]
fn a_files_last_line_is_ended_and_a_bodys_is_not() {
    assert_eq!(read(b"a: |\n  b").unwrap()[0].object["a"].text(), "b\n");
    assert_eq!(one("a: |\n  b")["a"].text(), "b");
}

#[test]
fn a_slip_is_a_warning_in_a_file_and_an_error_in_a_body() {
    let repeated = "line 2: duplicate key \"a\", which overrides the one on line 1";
    let not_text = format!("line 2: {NOT_TEXT}");
    for (bytes, said, value) in [
        (&b"a: x\n'a': z"[..], repeated, "z"),
        (b"{\"a\": \"x\",\n\"a\": \"z\"}", repeated, "z"),
        (b"b: 1\na: caf\xe9", &not_text, "caf\u{fffd}"),
    ] {
        let manifest = &read(bytes).unwrap()[0];
        assert_eq!(manifest.object["a"].text(), value);
        assert!(manifest.warnings[0].to_string().starts_with(said), "{:?}", manifest.warnings);
        assert_eq!(read_one(bytes).unwrap_err().to_string(), said);
    }
    let items = read(b"kind: List\nitems:\n- a: 1\n- a: 1\n  a: 2\n- a: 1").unwrap();
    assert_eq!(Vec::from_iter(items.iter().map(|item| item.warnings.len())), [0, 1, 0]);
}

#[test]
fn state_keeps_the_documents_that_kubectl_passes_over_or_refuses() {
    let ended = read(b"kind: A\n...\nkind: B").unwrap();
    assert_eq!((ended.len(), ended[0].warnings[0].line), (1, 3));
    let mut lines = Vec::new();
    read_each(b"%YAML 1.1\n---\nkind: A\n...\nkind: B\n--- {kind: C}", |it| lines.push(it.line)).unwrap();
    assert_eq!(lines, [3, 5, 6]);
}

#[test]
fn a_field_has_its_own_line_or_that_of_what_should_hold_it() {
    let text = "a: 1\n---\nitems:\n- {}\n- spec:\n    list:\n    - x\n    - image: i\n      a.b/c: 1\n";
    let fields = &read(text.as_bytes()).unwrap()[2].fields;
    let paths = [
        "spec.list[1].image",
        "spec.list[1][a.b/c]",
        "spec.list[1].a.b/c",
        "spec.list[1].name",
        "spec.list[7]",
    ];
    assert_eq!(paths.map(|path| fields.line_of(path)), [8, 9, 9, 8, 6].map(Some));
    assert_eq!(read(b"\n{\"a\": 1,\n\"b\": {}}").unwrap()[0].fields.line_of("b.c"), Some(3));
}

#[test]
fn a_scan_passes_over_pipes_and_loops_unless_a_pipe_is_named() {
    let home = tempfile::tempdir().unwrap();
    let path = |name: &str| home.path().join(name);
    assert!(std::process::Command::new("mkfifo").arg(path("pipe.yaml")).status().unwrap().success());
    std::fs::create_dir(path("a")).unwrap();
    std::fs::write(path("a/real.yaml"), "").unwrap();
    for (target, link) in [(".", "loop"), ("a", "b"), ("gone", "broken"), ("gone", ".#real.yaml")] {
        std::os::unix::fs::symlink(target, path(link)).unwrap();
    }
    let paths =
        |root: &std::path::Path| Vec::from_iter(scan::scan(root).unwrap().into_iter().map(|it| it.path));
    assert_eq!(paths(home.path()), [path("a/real.yaml")]);
    assert_eq!(paths(&path("pipe.yaml")), [path("pipe.yaml")]);
    std::os::unix::fs::symlink("gone", path("policy.yaml")).unwrap();
    assert_eq!(scan::scan(home.path()).unwrap_err().path, path("policy.yaml"));
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn no_text_makes_the_parser_panic(text in r#"(!|!<a>|!!str|,|\[|\]|\{|\}|"|'|\\|\||>|: |- |\? |&a|\*a|%|#|a|é| |\n|\t|---|\.\.\.){0,12}"#) {
        for manifest in read(text.as_bytes()).unwrap_or_default() {
            prop_assert!(manifest.fields.line_of("a[0].a").is_none_or(|line| line >= manifest.line));
        }
        if let Ok(value) = read_one(text.as_bytes()) {
            prop_assert_eq!(read_one(to_yaml(&value).as_bytes()), Ok(value));
        }
    }
}
