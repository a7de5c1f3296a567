//! Files as people save them, and files that cannot be read.

use super::check;

const CLEAN: &str = "\
apiVersion: v1
kind: Pod
metadata: {name: web, labels: {app: é}, annotations: {app: é}}
spec:
  automountServiceAccountToken: false
  containers: [{name: a, image: a, resources: {limits: {cpu: 500m, memory: '1024'}}}]
  volumes: [{name: v, secret: {secretName: s, defaultMode: 256}}]
";

/// Validation would warn of the label, on a line that differs.
const FLAGS: &str = "--validate=ignore -o yaml";

fn as_json() -> String {
    check("-o json --explain", CLEAN).json()["objects"][0]["object"].to_string()
}

#[track_caller]
fn assert_reads_as_clean(saved: impl AsRef<[u8]>) {
    assert_ne!(saved.as_ref(), CLEAN.as_bytes());
    let (clean, saved) = (check(FLAGS, CLEAN), check(FLAGS, saved));
    assert!(clean.out.contains("defaultMode: 256"), "{}", clean.err);
    assert_eq!((saved.code, saved.out, saved.err), (0, clean.out, clean.err));
}

#[test]
fn a_byte_order_mark() {
    assert_reads_as_clean(format!("\u{feff}{CLEAN}"));
}

#[test]
fn windows_line_endings() {
    assert_reads_as_clean(CLEAN.replace('\n', "\r\n"));
}

#[test]
fn utf_16_from_powershell() {
    let text = format!("\u{feff}{}", CLEAN.replace('\n', "\r\n"));
    assert_reads_as_clean(Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
}

#[test]
fn comments_and_empty_documents() {
    assert_reads_as_clean(format!(
        "# top\n---\n---\n# Source: a.yaml\n{}---\n# end\n",
        CLEAN.replace("Pod", "Pod # here")
    ));
}

#[test]
fn anchors_and_merge_keys() {
    assert_reads_as_clean(
        CLEAN.replace("labels: {", "labels: &l {").replace("annotations: {app: é}", "annotations: {<<: *l}"),
    );
}

#[test]
fn a_list() {
    assert_reads_as_clean(format!("apiVersion: v1\nkind: List\nitems:\n- {}", CLEAN.replace('\n', "\n  ")));
}

#[test]
fn a_json_stream() {
    assert_reads_as_clean(as_json());
    assert_eq!(check("-o json", format!("{0}\n{0}{0}", as_json())).json()["summary"]["admitted"], 3);
}

#[test]
fn an_unquoted_octal_mode() {
    assert_reads_as_clean(CLEAN.replace("256", "0400"));
}

#[test]
fn numeric_quantities() {
    assert_reads_as_clean(CLEAN.replace("500m", "0.5").replace("'1024'", "1024"));
}

#[test]
fn an_unknown_field_is_a_warning_that_suggests_a_name() {
    let done = check("", CLEAN.replace("volumes", "volums"));
    assert!(
        done.code == 0 && done.out.contains("spec.volums") && done.out.contains(r#""volumes""#),
        "{}",
        done.out
    );
}

#[test]
fn what_cannot_be_read_is_named_with_its_line_and_cause() {
    let levels =
        (1..12).map(|level| format!("l{level}: &l{level} [{}]\n", format!("*l{}, ", level - 1).repeat(9)));
    let bomb = format!("l0: &l0 [x]\n{}", levels.collect::<String>());
    for (input, said) in [
        (CLEAN.replace("  volumes", "\tvolumes"), "<stdin>:7: "),
        ("# nothing\n---\n".into(), "<stdin>: no object to check"),
        (bomb, "alias"),
    ] {
        let done = check("", input);
        assert!(done.code == 2 && done.out.is_empty() && done.err.contains(said), "{said}: {}", done.err);
    }
    let wrong_type = check("", CLEAN.replace("false", "[]"));
    assert!(
        wrong_type.code == 2 && wrong_type.out.contains("spec.automountServiceAccountToken"),
        "{}",
        wrong_type.out
    );
}
