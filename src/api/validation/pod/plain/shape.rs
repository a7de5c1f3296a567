//! Questions about a value. Unlike a rule's checks, they say no to an absent value and to one of another type.

use crate::object::{Value, syntax};

/// The members with these names, which are in order, if the struct has no others.
#[inline]
pub(super) fn only<'v, const N: usize>(value: &'v Value, names: &[&str; N]) -> Option<[&'v Value; N]> {
    let mut members = [&Value::Null; N];
    fill(value, names, &mut members).then_some(members)
}

#[inline(never)]
fn fill<'v>(value: &'v Value, names: &[&str], members: &mut [&'v Value]) -> bool {
    debug_assert!(names.is_sorted());
    let mut places = names.iter().zip(members);
    value.as_map().is_some_and(|map| {
        map.iter().all(|(key, member)| {
            let key = key.as_str();
            places.find(|(name, _)| key == **name).map(|(_, place)| *place = member).is_some()
        })
    })
}

#[inline]
pub(super) fn all_members<'v>(value: &'v Value, mut test: impl FnMut(&'v str, &'v Value) -> bool) -> bool {
    value.as_map().is_some_and(|map| map.iter().all(|(key, member)| test(key, member)))
}

/// An absent list passes.
#[inline(never)]
pub(super) fn all_items<'v>(value: &'v Value, test: &mut dyn FnMut(&'v Value) -> bool) -> bool {
    matches!(value, Value::Null | Value::List(_)) && value.items().iter().all(test)
}

/// A string that is not empty.
#[inline]
pub(super) fn is_text(value: &Value) -> bool {
    !value.text().is_empty()
}

/// The same, of this form.
#[inline(never)]
pub(super) fn is(value: &Value, form: syntax::Check) -> bool {
    value.as_str().is_some_and(|text| !text.is_empty() && form(text).is_empty())
}

#[inline(never)]
pub(super) fn is_one_of(value: &Value, supported: &[&str]) -> bool {
    value.as_str().is_some_and(|text| supported.contains(&text))
}

#[inline]
pub(super) fn is_between(value: &Value, least: i64, most: i64) -> bool {
    value.as_i64().is_some_and(|number| least <= number && number <= most)
}
