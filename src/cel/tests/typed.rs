//! Documents that are read by a declared type, and libraries that differ by release.

use std::sync::Arc;

use super::*;
use crate::object::document;

fn object<const N: usize>(fields: [(&str, Arc<DeclType>); N]) -> Arc<DeclType> {
    Form::Object(None, fields.into_iter().map(|(name, of)| (name.into(), of)).collect()).declared()
}

fn environment(libraries: Libraries) -> Environment {
    let port = object([("name", Form::String.declared()), ("port", Form::Int.declared())]);
    let of = object([
        ("ratio", Form::Double.declared()),
        ("due", Form::DateTime.declared()),
        ("hold", Form::Duration.declared()),
        ("key", Form::Bytes.declared()),
        ("max-age", Form::Int.declared()),
        ("namespace", Form::String.declared()),
        ("note", Form::String.declared()),
        ("zones", Form::List(Form::String.declared(), ListType::Set).declared()),
        ("ports", Form::List(port, ListType::Map(vec!["name".into()])).declared()),
    ]);
    let document = |name, slot, reading| Document { name, slot, of: of.clone(), reading };
    let documents = vec![
        document("new", 0, Reading::Typed),
        document("old", 1, Reading::Typed),
        document("none", 2, Reading::Optional),
    ];
    Environment::new(documents, libraries)
}

fn outcome(source: &str, libraries: Libraries) -> Result<Value, String> {
    let new = document!({
        "ratio": 2, "due": "2026-01-01T01:00:00+01:00", "hold": "2 days", "key": "YWJj", "max-age": 7, "namespace": "a",
        "note": null, "zones": ["b", "a"], "ports": [{"name": "b", "port": 2}, {"name": "a", "port": 1}],
    });
    let old = document!({"zones": ["a", "b"], "ports": [{"name": "a", "port": 1}, {"name": "b", "port": 3}]});
    let variables = Variables::default();
    let program = Program::compile(source, ResultType::Any, &environment(libraries), &variables);
    let program = program.map_err(|error| error.report(source))?;
    let result =
        Evaluation::new(&[&new, &old], &variables, BINDING_BUDGET, &Pace::full(None)).evaluate(&program);
    result.map_err(|error| error.to_string())
}

#[test]
fn values_have_their_declared_types() {
    for source in [
        "new.ratio / 4.0 == 0.5",
        "new.due == timestamp('2026-01-01T00:00:00Z') && new.hold == duration('48h') && new.key == b'abc'",
        "new.max__dash__age == 7 && new.__namespace__ == new.namespace",
        "!has(new.note) && !none.hasValue()",
        "new.zones == old.zones && new.zones + ['c', 'a'] == ['c', 'a', 'b'] && ['a', 'b'] != new.zones",
        "new.ports != old.ports && old.ports + new.ports == new.ports && (old.ports + new.ports)[1].port == 2",
    ] {
        assert_eq!(outcome(source, LIBRARIES), Ok(true.into()), "{source}");
    }
}

#[test]
fn a_report_marks_every_mistake() {
    let report = "compilation failed: ERROR: <input>:1:4: undefined field 'ration'\n | new.ration\n | ...^";
    assert_eq!(outcome("new.ration", LIBRARIES), Err(report.into()));
    let both = outcome("new.a ||\n'é' == new.b", LIBRARIES).unwrap_err();
    assert!(
        both.ends_with("^\nERROR: <input>:2:11: undefined field 'b'\n | 'é' == new.b\n | .\u{ff0e}........^"),
        "{both}"
    );
}

#[test]
fn libraries_follow_the_environment() {
    let newer = Libraries { includes: true, strict_arguments: true, ..LIBRARIES };
    assert_eq!(outcome("new.zones.includes('a') && new.namespace.includes('a')", newer), Ok(true.into()));
    assert!(
        outcome("new.zones.includes('a')", LIBRARIES)
            .unwrap_err()
            .contains("undeclared reference to 'includes'")
    );
    assert_eq!(outcome("'abc'.indexOf('', 9)", LIBRARIES), Ok(9.into()));
    assert_eq!(outcome("'abc'.indexOf('', 9)", newer), Ok(3.into()));
    assert_eq!(outcome("new.due.getHours('+00:90')", LIBRARIES), Ok(1.into()));
    assert!(outcome("new.due.getHours('+00:90')", newer).unwrap_err().contains("minutes out of range"));
}
