//! Sets and keyed lists, whose items must differ.

use foldhash::HashMap;

use super::embedded::each_part;
use crate::api::open_api::OpenApi;
use crate::api::validation::{ErrorType, Field};
use crate::cel::ListType;
use crate::object::{Text, Value};

pub(super) fn validate(field: &Field, schema: &OpenApi) {
    match &schema.list_type {
        ListType::Atomic => {}
        ListType::Set => report_repeats(field, Value::clone),
        ListType::Map(names) => match field.each().find(|item| !item.is_null() && item.as_map().is_none()) {
            Some(item) => item.invalid("must be an object for an array of list-type map"),
            None => report_repeats(field, |item| keys_of(item, names)),
        },
    }
    each_part(field, schema, &mut validate);
}

fn keys_of(item: &Value, names: &[Text]) -> Value {
    Value::Map(names.iter().filter_map(|name| Some((name.clone(), item.member(name)?.clone()))).collect())
}

/// Only the second of each identity is reported.
fn report_repeats(list: &Field, identity_of: impl Fn(&Value) -> Value) {
    if list.items().len() < 2 {
        return;
    }
    let mut counts: HashMap<String, usize> = HashMap::default();
    for item in list.each() {
        let identity = identity_of(&item);
        let count = counts.entry(identity.to_json()).or_default();
        *count += 1;
        if *count == 2 {
            item.report(ErrorType::Duplicate, Some(&identity), &"");
        }
    }
}
