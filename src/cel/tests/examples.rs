//! The interface, and an example of each library.

use super::*;
use crate::object::document;

fn pod() -> Documents {
    Documents(document!({"object": {
        "metadata": {"name": "web", "labels": {"team": "shop"}},
        "spec": {"replicas": 3, "containers": [{"name": "a", "image": "r/a:1"}, {"name": "b", "image": "b"}]},
    }}))
}

fn ending(source: &str) -> Ending {
    observe(source, &pod(), &Variables::default()).0
}

fn result(source: &str, wanted: ResultType) -> Result<Value, EvalError> {
    let (documents, variables, pace) = (pod(), Variables::default(), Pace::trial(None));
    let program = Program::compile(source, wanted, &everything(), &variables).unwrap();
    Evaluation::new(&documents, &variables, BINDING_BUDGET, &pace).evaluate(&program)
}

#[test]
fn these_hold() {
    for source in [
        "object.spec.containers.map(c, c.name) == ['a', 'b']",
        "object.spec.containers.exists(i, c, i == 1 && c.image == 'b')",
        "object.absent || true",
        "object.spec.?absent.deeper.orValue(7) == 7",
        "object.spec.replicas > 2.5 && object.spec.replicas == 3u",
        "timestamp('2024-02-29T23:30:00-01:00').getDate('Europe/Paris') == 1",
        "string(timestamp('0001-01-01T00:00:00.50Z') + duration('1h30m')) == '0001-01-01T01:30:00.5Z'",
        "'%s has %.1f'.format([['a'], 1234.56]) == '[\"a\"] has 1,234.6'",
        "'añb'.substring(1, 2) == 'ñ' && 'a,b,c'.split(',', 2) == ['a', 'b,c'] && 'ab'.replace('', '-') == '-a-b-'",
        r"!'٣'.matches('\\d') && 'a{'.matches('a{') && 'a1b22'.findAll('[0-9]+') == ['1', '22']",
        "[3, 1, 2].sort().isSorted() && sets.contains([1, 2], [2]) && [[1], [2]].flatten().sum() == 3",
        "url('https://[::1]:80/a b?k=1&k=2').getQuery() == {'k': ['1', '2']}",
        "cidr('10.0.0.0/8').containsIP('10.1.2.3') && ip('::1').isLoopback()",
        "quantity('1Gi').add(quantity('1Gi')).isGreaterThan(quantity('2G'))",
        "semver('v1.02', true).isLessThan(semver('1.10.0-rc.1'))",
        "format.dns1123Label().validate('a.b').value() == ['must not contain dots']",
        "jsonpatch.escapeKey('a/b~') == 'a~1b~0'",
        "authorizer.serviceAccount('n', 's').path('/p').check('get').reason() == 'system:serviceaccount:n:s /p'",
    ] {
        assert_eq!(ending(source), Ending::Value(json!("bool true")), "{source}");
    }
}

#[test]
fn errors_have_the_words_of_kubernetes() {
    for (source, message) in [
        ("object.spec.absent.deeper", "no such key: absent"),
        ("object.spec.containers[2]", "index out of bounds: 2"),
        ("object.spec.replicas / 0", "division by zero"),
        ("object.spec.replicas + 9223372036854775807", "integer overflow"),
        ("object.spec.replicas + 'a'", "no such overload"),
        ("object.spec < 1", "no such overload: _<_"),
        ("object.spec.containers.max()", "no such overload: max(list)"),
        ("int(object.metadata.name)", "type conversion error from 'string' to 'int'"),
        ("'a'.matches(object.metadata.name + '(')", "error parsing regexp: missing closing ): `web(`"),
    ] {
        assert_eq!(ending(source), Ending::Error(message.into()), "{source}");
    }
}

#[test]
fn a_mistake_is_refused_with_its_position() {
    for (source, message) in [
        ("true &&\n  'é' == objet", "2:10: undeclared reference to 'objet'"),
        ("object.name.shout()", "1:18: undeclared reference to 'shout'"),
        ("size(1, 2)", "1:5: found no matching overload for 'size' applied to '(int, int)'"),
        ("variables.absent", "1:10: undefined field 'absent'"),
        ("1 + ) 2", "1:5: Syntax error"),
        ("[1, 'a']", "1:5: expected type 'int' but found 'string'"),
        ("'a'.matches('(?=a)')", "1:13: error parsing regexp: invalid or unsupported Perl syntax: `(?=`"),
    ] {
        let Ending::Refused(refusal) = ending(source) else { panic!("{source} compiled") };
        assert!(refusal.starts_with(&format!("compilation failed: ERROR: <input>:{message}")), "{refusal}");
    }
}

#[test]
fn a_name_outside_the_environment_is_refused() {
    for source in ["params == null", "authorizer.path('/').check('get').allowed()", "Object{} == null"] {
        let compile =
            |environment| Program::compile(source, ResultType::Bool, &environment, &Variables::default());
        assert!(
            compile(everything()).is_ok() && compile(Environment::new(Vec::new(), LIBRARIES)).is_err(),
            "{source}"
        );
    }
}

#[test]
fn the_result_must_have_the_type_wanted() {
    let refusal = Program::compile("1", ResultType::Bool, &everything(), &Variables::default()).unwrap_err();
    assert_eq!(refusal.to_string(), "must evaluate to bool but got int");
    let late = result("object.spec.replicas", ResultType::String).unwrap_err();
    assert_eq!(late.to_string(), "must evaluate to string but got int");
    assert_eq!(result("object.metadata.name", ResultType::Bool), Ok(Value::Null));
}

#[test]
fn patches_become_documents() {
    let patch = result("[JSONPatch{op: 'add', path: '/a', value: {'b': [1.0]}}]", ResultType::JsonPatch);
    assert_eq!(patch, Ok(document!([{"op": "add", "path": "/a", "value": {"b": [1]}}])));
    let apply = result(
        "Object{spec: Object.spec{replicas: 2, ?paused: object.?absent}}",
        ResultType::ApplyConfiguration,
    );
    assert_eq!(apply, Ok(document!({"spec": {"replicas": 2}})));
    let misplaced = result("Object{spec: Object.status{}}", ResultType::ApplyConfiguration).unwrap_err();
    assert!(
        misplaced.to_string().contains(r#"unexpected type name "Object.status", expected "Object.spec""#)
    );
}

#[test]
fn an_unanswered_question_cannot_be_absorbed() {
    let outcome = result(
        "authorizer.requestResource.labelSelector('a=b').check('wait').allowed() || true",
        ResultType::Bool,
    );
    let subject =
        ResourceOrPath::Resource(ResourceCheck { label_selector: "a=b".into(), ..pod().request_resource() });
    let question = Question { service_account: None, verb: "wait".into(), subject };
    assert_eq!(outcome, Err(EvalError::Unanswered(Box::new(question))));
}

#[test]
fn a_variable_is_computed_once_and_only_if_read() {
    let mut variables = Variables::default();
    variables.add("broken", "object.absent", &everything()).unwrap();
    variables.add("allowed", "authorizer.path('/').check('get').allowed()", &everything()).unwrap();
    let twice = observe("variables.allowed && variables.allowed", &pod(), &variables);
    assert_eq!(twice, (Ending::Value(json!("bool true")), 350_007));
    let message = r#"composited variable "broken" fails to evaluate: no such key: absent"#;
    assert_eq!(observe("variables.broken", &pod(), &variables).0, Ending::Error(message.into()));
}
