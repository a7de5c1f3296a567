//! Why Go's JSON decoder refuses a patched object, in the words that kube-apiserver passes on.
//!
//! The table has no names for Go's named strings, such as `v1.PullPolicy`, so they are all `string` here.

use super::api_type::Schema;
use super::table::{Shape, StructId};
use super::{ApiType, scalar};
use crate::object::Value;

/// The error for a patch that has left something other than an object.
pub(crate) fn not_an_object(found: &Value) -> String {
    format!(
        r#"couldn't get version/kind; json parse error: json: cannot unmarshal {} into Go value of type struct {{ APIVersion string "json:\"apiVersion,omitempty\""; Kind string "json:\"kind,omitempty\"" }}"#,
        json_type(found)
    )
}

impl ApiType {
    /// [`Self::normalize_patched`], with the decoder's error where Go has one.
    pub(crate) fn decode_patched(&self, object: &mut Value, before: &Value) -> Result<Vec<String>, String> {
        self.normalize_patched(object, before)
            .map_err(|error| self.decoder_error(object).unwrap_or(error.to_string()))
    }

    fn decoder_error(&self, object: &Value) -> Option<String> {
        let Schema::BuiltIn(shape) = self.schema else { return None };
        first_error(shape, object, &mut Vec::new())
    }
}

/// `path` has each field on the way, with its struct.
fn first_error(shape: &Shape, value: &Value, path: &mut Vec<(StructId, &str)>) -> Option<String> {
    match (shape, value) {
        (_, Value::Null) | (Shape::Raw, _) | (Shape::String, Value::String(_)) => None,
        (Shape::Struct(id) | Shape::SchemaOr(id, _), Value::Map(map)) => {
            map.iter().find_map(|(name, member)| {
                let field = id.get().field(name)?;
                path.push((*id, field.name));
                let error = first_error(&field.shape, member, path);
                path.pop();
                error
            })
        }
        (Shape::SchemaOr(..), _) => None,
        (Shape::List(item), Value::List(items)) => items.iter().find_map(|it| first_error(item, it, path)),
        (Shape::Map(entry), Value::Map(map)) => map.iter().find_map(|(_, it)| first_error(entry, it, path)),
        // These have decoders of their own.
        (Shape::Quantity | Shape::Amount, _)
        | (Shape::Bytes | Shape::Time | Shape::MicroTime, Value::String(_)) => {
            scalar::normalize(shape, value).err().map(|error| error.cause)
        }
        _ => scalar::normalize(shape, value).err().and_then(|_| mismatch(shape, value, path)),
    }
}

fn mismatch(shape: &Shape, value: &Value, path: &[(StructId, &str)]) -> Option<String> {
    let (owner, _) = path.last()?;
    let (_, owner) = owner.get().name.rsplit_once('.')?;
    let field = path.iter().map(|(_, name)| *name).collect::<Vec<_>>().join(".");
    let wanted = match shape {
        Shape::IntOrString => "int32".into(),
        Shape::Time | Shape::MicroTime => "string".into(),
        _ => go_type(shape),
    };
    let found = match json_type(value) {
        "number" if wanted.starts_with("int") => format!("number {value:?}"),
        other => other.into(),
    };
    Some(format!("json: cannot unmarshal {found} into Go struct field {owner}.{field} of type {wanted}"))
}

fn json_type(value: &Value) -> &'static str {
    if value.as_bool().is_some() { "bool" } else { value.type_name() }
}

fn go_type(shape: &Shape) -> String {
    match shape {
        Shape::Bool => "bool",
        Shape::Int32 => "int32",
        Shape::Int64 => "int64",
        Shape::Float => "float64",
        Shape::String => "string",
        Shape::Bytes => "[]uint8",
        Shape::Quantity | Shape::Amount => "resource.Quantity",
        Shape::IntOrString => "intstr.IntOrString",
        Shape::Time => "v1.Time",
        Shape::MicroTime => "v1.MicroTime",
        Shape::Raw => "runtime.RawExtension",
        Shape::Map(entry) if matches!(**entry, Shape::Amount) => "v1.ResourceList",
        Shape::Map(entry) => return format!("map[string]{}", go_type(entry)),
        Shape::List(item) => return format!("[]{}", go_type(item)),
        // Go names a type by its package, which is the version.
        Shape::Struct(id) | Shape::SchemaOr(id, _) => id.get().name.split_once('.').unwrap_or_default().1,
    }
    .into()
}

#[cfg(test)]
mod tests {
    use super::super::tests::built_in;
    use crate::object::{Value, document};

    fn error_of(spec: Value) -> Option<String> {
        built_in("v1", "Pod").decoder_error(&document!({"spec": spec}))
    }

    #[test]
    fn names_the_innermost_struct_and_a_path_without_indexes() {
        let refusal = |rest: &str| Some(format!("json: cannot unmarshal {rest}"));
        assert_eq!(error_of(document!({"containers": [{"image": "a", "unknown": 1}]})), None);
        assert_eq!(
            error_of(document!({"containers": [{}, {"image": true}]})),
            refusal("bool into Go struct field Container.spec.containers.image of type string")
        );
        assert_eq!(
            error_of(document!({"containers": {}})),
            refusal("object into Go struct field PodSpec.spec.containers of type []v1.Container")
        );
        assert_eq!(
            error_of(document!({"priority": 3_000_000_000_u64})),
            refusal("number 3000000000 into Go struct field PodSpec.spec.priority of type int32")
        );
    }
}
