//! Both forms of a selector: what they select, and how they fail.

use super::*;
use crate::object::document;

#[test]
fn the_text_form_selects() {
    let labels = document!({"tier": "web", "n": "5", "blank": "", "in": "in"});
    let selects = |text: &str| text.parse::<Selector>().unwrap().matches(&labels);
    for text in
        ["", " tier == web , n>4,n<6", "!x,x!=a,x notin (a)", "blank=", "blank in ()", "in in (in)", "n"]
    {
        assert!(selects(text), "{text}");
    }
    for text in ["tier=db", "tier in (a,,b)", "!tier", "x", "n>5", "tier<1", "x=", "tier notin (db, web)"] {
        assert!(!selects(text), "{text}");
    }
}

#[test]
fn the_text_form_names_the_token_that_is_wrong() {
    let error = |text: &str| text.parse::<Selector>().unwrap_err().to_string();
    assert_eq!(error("a,"), "found '', expected: identifier after ','");
    assert_eq!(error("!a=b"), "found '=', expected: ',' or 'end of string'");
    assert_eq!(error("=a"), "found '=', expected: !, identifier, or 'end of string'");
    assert_eq!(error("a in (b"), "unable to parse requirement: found '', expected: ',' or ')'");
    assert!(error("é=a").starts_with("unable to parse requirement: <nil>: Invalid value: \"é\": name part"));
    assert!(error("a>b").ends_with("the value must be an integer"));
}

#[test]
fn an_empty_selector_selects_everything_and_an_absent_one_nothing() {
    let [empty, absent] = [document!({}), Value::Null].map(|selector| Selector::compile(&selector).unwrap());
    assert!(empty.is_everything() && empty.matches(&Value::Null));
    assert!(!absent.is_everything() && !absent.matches(&Value::Null));
}

#[test]
fn both_forms_compile_to_the_same() {
    let selector = document!({
        "matchLabels": {"a": "1"},
        "matchExpressions": [{"key": "b", "operator": "NotIn", "values": ["2"]}, {"key": "c", "operator": "Exists"}],
    });
    assert_eq!(Selector::compile(&selector), "c,a=1,b notin (2)".parse());
}

#[test]
fn a_label_selector_is_validated() {
    let error = |key: &str, operator: &str, values: &[&str]| {
        let selector =
            document!({"matchExpressions": [{"key": key, "operator": operator, "values": values}]});
        Selector::compile(&selector).unwrap_err().to_string()
    };
    assert_eq!(error("a", "Gt", &["1"]), r#""Gt" is not a valid label selector operator"#);
    assert_eq!(
        error("a", "Exists", &["b"]),
        r#"values: Invalid value: ["b"]: values set must be empty for exists and does not exist"#
    );
    assert!(error("a", "In", &["b", "-"]).starts_with(r#"values[1][a]: Invalid value: "-": a valid label"#));
    assert!(error("-", "In", &[]).starts_with(r#"[key: Invalid value: "-": name part"#));
}
