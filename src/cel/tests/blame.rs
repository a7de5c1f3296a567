//! The values that are shown for an expression that is false.

use super::*;
use crate::object::document;

fn shown(source: &str) -> Vec<String> {
    let documents = Documents(document!({"object": {
        "labels": {"a/b": "x"},
        "replicas": 9,
        "many": vec![1; 40],
        "containers": [{"name": "app", "image": "r/a:1"}, {"name": "proxy", "image": "b:latest"}, {"name": "c", "image": "c"}],
    }}));
    let mut variables = Variables::default();
    variables.add("containers", "object.containers", &everything()).unwrap();
    variables.add("small", "object.replicas < 5", &everything()).unwrap();
    let program = Program::compile(source, ResultType::Bool, &everything(), &variables).unwrap();
    let pace = Pace::full(None);
    let found = Evaluation::new(&documents, &variables, BINDING_BUDGET, &pace).blame(&program, &NAMES);
    found.iter().map(Observation::to_string).collect()
}

#[test]
fn the_first_element_that_fails_is_named() {
    assert_eq!(
        shown("object.replicas > 1 && object.containers.all(c, c.image.startsWith('r/'))"),
        [r#"object.containers[1].name is "proxy""#, r#"object.containers[1].image is "b:latest""#]
    );
    assert_eq!(
        shown("!variables.containers.exists(c, c.image == 'c')"),
        [r#"variables.containers[2].name is "c""#, r#"variables.containers[2].image is "c""#]
    );
}

#[test]
fn every_alternative_is_shown() {
    assert_eq!(
        shown(
            "has(object.paused) || variables.small || object.labels['a/b'] == 'y' || size(object.many) < 3"
        ),
        [
            "object.paused is absent",
            "object.replicas is 9",
            r#"object.labels["a/b"] is "x""#,
            "object.many is a list of 40"
        ]
    );
    assert_eq!(shown("object.many.exists(n, n > 1)").len(), 8);
}
