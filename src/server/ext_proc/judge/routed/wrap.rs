//! Between a plain body and the object that the chain sees.

use crate::admission::Status;
use crate::api::{ApiType, UnknownField};
use crate::object::{Text, Value, quote};
use crate::server::ext_proc::request::ResourcePath;
use crate::server::ext_proc::routes::{Field, Mapping, Matched, check_name, check_namespace};

/// Which object a request is about. A part is empty until something tells it.
#[derive(Clone, PartialEq)]
pub(super) struct Identity {
    pub(super) namespace: Text,
    pub(super) name: Text,
}

impl Identity {
    /// Takes from a body what is not yet known. It must agree with the rest.
    pub(super) fn learn(&mut self, mapping: &Mapping, body: &Value) -> Result<(), String> {
        agree(&mut self.namespace, mapping.namespace_field.as_ref(), body, check_namespace)?;
        agree(&mut self.name, mapping.name_field.as_ref(), body, check_name)
    }
}

fn agree(
    known: &mut Text,
    field: Option<&Field>,
    body: &Value,
    check: fn(&str) -> Result<(), String>,
) -> Result<(), String> {
    let Some(field) = field else { return Ok(()) };
    let stated = match field.of(body) {
        Value::Null => return Ok(()),
        Value::String(text) => text.clone(),
        number @ (Value::Int(_) | Value::Uint(_)) => number.to_json().into(),
        other => {
            return Err(format!("{field}: expected a string or an integer, found {}", other.type_name()));
        }
    };
    check(&stated).map_err(|cause| format!("{field}: {cause}"))?;
    if !known.is_empty() && *known != stated {
        return Err(format!("{field} is {}, and the request is for {}", quote(&stated), quote(known)));
    }
    *known = stated;
    Ok(())
}

pub(super) struct Wrapper<'a> {
    pub(super) route: &'a Matched,
    api_type: ApiType,
    pub(super) identity: Identity,
    path_tells_namespace: bool,
}

impl<'a> Wrapper<'a> {
    pub(super) fn new(route: &'a Matched, api_type: ApiType, path: &ResourcePath) -> Self {
        let identity = Identity { namespace: path.namespace.clone(), name: path.name.clone() };
        Self { route, api_type, identity, path_tells_namespace: !path.namespace.is_empty() }
    }

    fn body(&self) -> &Field {
        &self.route.mapping.body
    }

    pub(super) fn wrap(&self, body: &Value) -> Value {
        let Identity { namespace, name } = &self.identity;
        let kind = &self.api_type.kind;
        let mut metadata = Value::object([]);
        if name.is_empty() {
            metadata["generateName"] = format!("{}-", kind.kind.to_lowercase()).into();
        } else {
            metadata["name"] = name.clone().into();
        }
        if !namespace.is_empty() {
            metadata["namespace"] = namespace.clone().into();
        }
        for (key, value) in &self.route.variables {
            if key != "name" && key != "namespace" {
                metadata["annotations"][key.as_str()] = value.as_str().into();
            }
        }
        let mut object = Value::object([
            ("apiVersion", kind.api_version().into()),
            ("kind", kind.kind.clone().into()),
            ("metadata", metadata),
        ]);
        self.body().set(&mut object, body.clone());
        object
    }

    /// The body of an admitted object. Validators may have relied on a change elsewhere, which would be lost.
    pub(super) fn unwrap(&self, entered: &Value, admitted: &Value) -> Result<Value, Status> {
        let lost = |cause| Status::internal(format_args!("a mutation cannot be forwarded: {cause}"));
        let mut expected = entered.clone();
        self.body().set(&mut expected, self.body().of(admitted).clone());
        if expected != *admitted {
            return Err(lost(format!(
                "it changes more than {}, which is all that the API receives",
                self.body()
            )));
        }
        let body = self.declared_part(admitted.clone())?;
        self.check_tells_namespace(&body).map_err(lost)?;
        let mut identity = self.identity.clone();
        identity.learn(&self.route.mapping, &body).map_err(lost)?;
        if identity != self.identity || body.as_map().is_none() {
            return Err(lost("it removes the body, or makes it another object's".into()));
        }
        Ok(body)
    }

    /// An object's body, with its defaults and without the fields that the schema lacks.
    pub(super) fn declared_part(&self, mut object: Value) -> Result<Value, Status> {
        self.api_type.normalize(&mut object).map_err(Status::internal)?;
        Ok(self.body().of(&object).clone())
    }

    /// The chain would not see such a field, and the API might store it, or ignore its case.
    pub(super) fn check_declared(&self, body: &Value) -> Result<(), Status> {
        let Some(unknown) = self.api_type.unknown_fields(&self.wrap(body)).into_iter().next() else {
            return Ok(());
        };
        let unknown = UnknownField { path: self.body().within(&unknown.path).into(), ..unknown };
        Err(Status::bad_request(unknown.to_string()))
    }

    /// If only a field tells the namespace, a body without it would be judged by another tenant's rules.
    pub(super) fn check_tells_namespace(&self, body: &Value) -> Result<(), String> {
        match &self.route.mapping.namespace_field {
            Some(field) if !self.path_tells_namespace && field.of(body).is_null() => {
                Err(format!("{field} is required"))
            }
            _ => Ok(()),
        }
    }

    /// Nothing for a create that reads nothing, or whose name the API is to choose.
    pub(super) fn stored_path(&self) -> Option<String> {
        let mut variables = self.route.variables.clone();
        let Identity { namespace, name } = &self.identity;
        let told =
            [("namespace", namespace), ("name", name)].into_iter().filter(|(_, text)| !text.is_empty());
        variables.extend(told.map(|(key, text)| (key.to_owned(), text.to_string())));
        self.route.mapping.stored.as_ref()?.expand(&variables)
    }

    /// The caller knows the fields of the body, not those of the object.
    pub(super) fn in_callers_terms(&self, mut status: Status) -> Status {
        let causes = status.details.member_mut("causes").map(Value::items_mut).unwrap_or_default();
        for field in causes.iter_mut().filter_map(|cause| cause.member_mut("field")) {
            *field = self.body().within(field.text()).into();
        }
        status
    }
}
