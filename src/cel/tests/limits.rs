//! Expressions that are long, deep, costly or slow end with an error, and never with a crash.

use std::time::Instant;

use super::*;
use crate::object::document;

fn documents() -> Documents {
    Documents(document!({"object": {"a": 1, "text": "x".repeat(100_000), "many": vec![1; 2000]}}))
}

fn ending(source: &str) -> Ending {
    observe(source, &documents(), &Variables::default()).0
}

/// Each is a start, a core and an end. The start and the end repeat.
const SHAPES: [(&str, &str, &str); 12] = [
    ("(", "1", ")"),
    ("[", "1", "]"),
    ("{1:", "1", "}"),
    ("!", "true", ""),
    ("-(", "object.a", ")"),
    ("", "object.a", "+1"),
    ("", "false", "||false"),
    ("", "object", ".?a"),
    ("", "dyn([1])", "[?0]"),
    ("false?1:", "1", ""),
    ("dyn(", "object.a", ")"),
    ("[1].all(x,", "true", ")"),
];

#[test]
fn any_depth_is_evaluated_or_refused() {
    for (start, core, end) in SHAPES {
        let nested = |depth: usize| ending(&[&start.repeat(depth), core, &end.repeat(depth)].concat());
        assert!(!matches!(nested(20), Ending::Refused(_)), "{start}{core}{end}");
        for depth in [120, 245, 275, 2000] {
            if let Ending::Refused(cause) = nested(depth) {
                assert!(cause.starts_with("compilation failed"), "{cause}");
            }
        }
        let Ending::Refused(cause) = nested(100_001) else { panic!("{start}{core}{end} has no limit") };
        assert!(cause.contains("exceeds limit"), "{cause}");
    }
}

#[test]
fn a_chain_of_variables_may_be_of_any_length() {
    let mut variables = Variables::default();
    variables.add("v0", "0", &everything()).unwrap();
    for index in 1..=1000 {
        variables.add(&format!("v{index}"), &format!("variables.v{} + 1", index - 1), &everything()).unwrap();
    }
    assert_eq!(observe("variables.v1000", &documents(), &variables).0, Ending::Value(json!("int 1000")));
}

#[test]
fn cost_and_memory_end_an_expression_for_good() {
    let costly = "object.many.all(a, object.many.all(b, a == b)) || true";
    assert_eq!(ending(costly), Ending::Error("operation cancelled: actual cost limit exceeded".into()));
    // Kubernetes charges next to nothing for this.
    let doubling = format!("[object.text]{}.size() > 0 || true", ".map(s, dyn(s) + dyn(s))".repeat(40));
    assert_eq!(ending(&doubling), Ending::Error("operation cancelled: memory limit exceeded".into()));
}

#[test]
fn heavy_work_leaves_the_worker_and_stops_at_the_deadline() {
    let (documents, variables) = (documents(), Variables::default());
    let source = "object.many.all(a, lists.range(20).all(b, b >= 0))";
    let program = Program::compile(source, ResultType::Bool, &everything(), &variables).unwrap();
    let at = |pace: Pace, budget| Evaluation::new(&documents, &variables, budget, &pace).evaluate(&program);
    assert_eq!(at(Pace::full(None), BINDING_BUDGET), Ok(true.into()));
    assert_eq!(at(Pace::full(None), 1000), Err(EvalError::OutOfBudget));
    assert_eq!(at(Pace::trial(None), BINDING_BUDGET), Err(EvalError::TooHeavy));
    let overdue = at(Pace::full(Some(Instant::now())), BINDING_BUDGET).unwrap_err();
    assert!(overdue.to_string().ends_with("operation interrupted"), "{overdue}");
}
