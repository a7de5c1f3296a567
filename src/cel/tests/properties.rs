//! The evaluator against models of arithmetic, logic and lists.

use proptest::prelude::*;

use super::*;
use crate::object::{document, seeded};

fn ending(source: &str, object: Value) -> Option<serde_json::Value> {
    match observe(source, &Documents(document!({"object": object})), &Variables::default()).0 {
        Ending::Value(value) => Some(value),
        Ending::Error(_) => None,
        Ending::Refused(cause) => panic!("{source}: {cause}"),
    }
}

/// An expression and its value; none for an error. A field keeps some parts from being computed at load.
fn arithmetic() -> impl Strategy<Value = (String, Option<i64>)> {
    let number = prop_oneof![-3..4_i64, any::<i64>(), Just(i64::MIN)];
    let leaf = prop_oneof![
        number.prop_map(|number| (number.to_string(), Some(number))),
        Just(("object.seven".to_owned(), Some(7))),
    ];
    let operators: [(char, fn(_, _) -> _); 5] = [
        ('+', i64::checked_add),
        ('-', i64::checked_sub),
        ('*', i64::checked_mul),
        ('/', i64::checked_div),
        ('%', i64::checked_rem),
    ];
    leaf.prop_recursive(4, 16, 2, move |part| {
        (part.clone(), prop::sample::select(operators.to_vec()), part).prop_map(|(a, (sign, apply), b)| {
            (format!("({} {sign} {})", a.0, b.0), a.1.zip(b.1).and_then(|(a, b)| apply(a, b)))
        })
    })
}

/// Either side may settle `&&` and `||`, whatever becomes of the other.
fn logic() -> impl Strategy<Value = (String, Option<bool>)> {
    let leaves = [("true", Some(true)), ("false", Some(false)), ("object.absent", None)];
    let leaf = prop::sample::select(leaves.to_vec()).prop_map(|(text, value)| (text.to_owned(), value));
    leaf.prop_recursive(4, 16, 2, |part| {
        (part.clone(), any::<bool>(), any::<bool>(), part).prop_map(|(a, or, negated, b)| {
            let value = if [a.1, b.1].contains(&Some(or)) { Some(or) } else { a.1.and(b.1) };
            let (not, sign) = (if negated { "!" } else { "" }, if or { "||" } else { "&&" });
            (format!("{not}({} {sign} {})", a.0, b.0), value.map(|value| value != negated))
        })
    })
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn integers_are_exact_or_an_error((source, value) in arithmetic()) {
        prop_assert_eq!(ending(&source, document!({"seven": 7})), value.map(|value| json!(format!("int {value}"))));
    }

    #[test]
    fn errors_are_absorbed_from_either_side((source, value) in logic()) {
        prop_assert_eq!(ending(&source, document!({})), value.map(|value| json!(format!("bool {value}"))));
    }

    #[test]
    fn comprehensions_match_iterators(list in prop::collection::vec(-9..9_i64, 0..12)) {
        let mut kept: Vec<_> = list.iter().filter(|item| **item > 0).map(|item| item * 2).collect();
        kept.sort_unstable();
        let wanted = kept.iter().map(|item| format!("int {item}")).collect();
        prop_assert_eq!(ending("object.filter(x, x > 0).map(x, x * 2).sort()", document!(list)), Some(wanted));
    }

    #[test]
    fn splitting_and_joining_gives_any_text_back(text in "\\PC{0,12}", mark in "[a,é]{0,2}") {
        let source = "object.text.split(object.mark).join(object.mark) == object.text";
        prop_assert_eq!(ending(source, document!({"text": text, "mark": mark})), Some(json!("bool true")));
    }
}
