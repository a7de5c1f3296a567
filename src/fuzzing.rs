//! What the targets in .fuzz do with an input. Each panics if a promise is broken. This is no part of the API.

use crate::api::{Age, KubernetesVersion, Release, Strategy, decode_protobuf, expressions};
use crate::cel::{
    Answer, BINDING_BUDGET, Environment, Evaluation, Inputs, Pace, Program, Question, ResultType, Variables,
};
use crate::manifest;
use crate::object::patch::{self, Patch};
use crate::object::{GroupVersionKind, Quantity, Value};
use crate::server::{Query, ResourcePath};

/// Manifests in any encoding. What is read can be written and read again.
pub fn documents(input: &[u8]) {
    if let Ok(json) = str::from_utf8(input)
        && let Ok(value) = Value::parse(json)
    {
        assert_eq!(serde_json::from_str(json).ok(), Some(value));
    }
    for manifest in manifest::read(input).unwrap_or_default() {
        let json = manifest.object.to_json();
        assert_eq!(Value::parse(&json).ok().map(|again| again.to_json()), Some(json));
        assert!(manifest::read_one(manifest::to_yaml(&manifest.object).as_bytes()).is_ok());
        enter(manifest.object);
    }
}

/// Normalising twice is normalising once.
fn enter(mut object: Value) {
    let Some(api_type) = latest().catalog().by_kind(&GroupVersionKind::of(&object)) else { return };
    api_type.unknown_fields(&object);
    if api_type.normalize(&mut object).is_ok() {
        let once = object.clone();
        assert!(api_type.normalize(&mut object).is_ok());
        for old_object in [&once, &Value::Null] {
            let strategy = Strategy { old_object, ..Strategy::create(Some(api_type)) };
            let mut prepared = object.clone();
            strategy.prepare(&mut prepared);
            strategy.validate(&prepared);
        }
    }
}

/// A line that picks a release and a subresource, an object, and perhaps the old one. The causes stay bounded.
pub fn validation(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let mut lines = text.lines();
    let (version, subresource) = lines.next().and_then(|line| line.split_once(' ')).unwrap_or_default();
    let catalog = Release::of(version.parse().unwrap_or(KubernetesVersion::LATEST)).catalog();
    let [mut object, mut old_object] =
        [(); 2].map(|()| lines.next().and_then(|line| Value::parse(line).ok()).unwrap_or_default());
    let Some(api_type) = catalog.by_kind(&GroupVersionKind::of(&object)) else { return };
    if api_type.normalize(&mut object).is_err()
        || !old_object.is_null() && api_type.normalize(&mut old_object).is_err()
    {
        return;
    }
    let strategy = Strategy { old_object: &old_object, subresource, ..Strategy::create(Some(api_type)) };
    strategy.prepare(&mut object);
    let errors = strategy.validate(&object).errors;
    assert!(errors.iter().map(|error| error.path.len() + error.message.len()).sum::<usize>() < 512 * 1024);
}

/// Two quantities with a space between them. Whatever is computed from them prints as a quantity.
pub fn quantities(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let Some((Ok(a), Ok(b))) =
        text.split_once(' ').map(|(a, b)| (a.parse::<Quantity>(), b.parse::<Quantity>()))
    else {
        return;
    };
    assert_eq!(a.cmp(&b), b.cmp(&a).reverse());
    assert_eq!(a + b, b + a);
    for result in [a, a + b, a - b, a * b.value(), a.round_up_to_milli(), a.round_up_to_whole()] {
        std::hint::black_box((result.milli_value(), result.as_i64(), result.as_approximate_f64()));
        assert!(result.to_string().parse::<Quantity>().is_ok(), "{result}");
    }
}

/// A document and, after a newline, a patch of any kind. The difference of two documents turns one into the other.
pub fn patches(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let Some((Ok(before), change)) = text.split_once('\n').map(|(json, rest)| (Value::parse(json), rest))
    else {
        return;
    };
    let mut results =
        Vec::from_iter(Patch::parse(change.as_bytes()).ok().and_then(|it| patch::apply(&before, &it).ok()));
    if let Ok(change) = Value::parse(change) {
        let api_type = latest().catalog().by_kind(&GroupVersionKind::of(&before));
        results.extend(api_type.and_then(|api_type| api_type.apply(&before, &change).ok()));
        patch::merge(results.push_mut(before.clone()), &change);
    }
    for after in results {
        let difference = serde_json::to_vec(&patch::diff(&before, &after)).unwrap_or_default();
        if let Some(again) = Patch::parse(&difference).ok().and_then(|it| patch::apply(&before, &it).ok()) {
            assert_eq!(again, after);
        }
    }
}

struct Everywhere(Value);

impl Inputs for Everywhere {
    fn document(&self, _: usize) -> &Value {
        &self.0
    }

    fn authorize(&self, _: &Question) -> Option<Answer> {
        Some(Answer::default())
    }
}

/// An expression of any type, which ends the same way each time.
pub fn cel(input: &[u8]) {
    let inputs = Everywhere(Value::parse(include_str!("../tests/e2e/cel/object.json")).unwrap_or_default());
    let libraries = <&Release>::default().libraries(Age::Stored);
    let environment = Environment { patch_types: true, ..expressions::environment(libraries, true) };
    let variables = Variables::default();
    let source = format!("[JSONPatch{{value: {}\n}}]", String::from_utf8_lossy(input));
    if let Ok(program) = Program::compile(&source, ResultType::JsonPatch, &environment, &variables) {
        let run =
            || Evaluation::new(&inputs, &variables, BINDING_BUDGET, &Pace::full(None)).evaluate(&program);
        assert_eq!(run(), run());
    }
}

/// A body in Kubernetes' protobuf. The JSON that is forwarded for it is the object that was judged.
pub fn protobuf(input: &[u8]) {
    if let Ok(object) = decode_protobuf(input, latest().catalog()) {
        assert_eq!(Value::parse(&object.to_json()).ok().as_ref(), Some(&object));
        enter(object);
    }
}

/// A path and a query. The spelling that is forwarded means what was judged.
pub fn paths(input: &[u8]) {
    if let Ok(path) = ResourcePath::parse(input) {
        assert_eq!(ResourcePath::parse(path.to_string().as_bytes()), Ok(path));
    }
    let query = Query::parse(input);
    assert_eq!(Query::parse(query.to_string().trim_start_matches('?').as_bytes()), query);
}

fn latest() -> &'static Release {
    static LATEST: std::sync::LazyLock<&Release> =
        std::sync::LazyLock::new(|| Release::of(KubernetesVersion::LATEST));
    *LATEST
}
