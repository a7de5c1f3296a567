//! A request's entry: fills in what its objects tell, refuses contradictions, and normalises.

use crate::admission::{Attributes, Operation, Phase, Undecided};
use crate::api::{ApiType, Catalog};
use crate::object::{GroupVersionKind, Text, Value, new_uid};

/// What entry has learnt of a request.
pub(super) struct Entered {
    /// That of the object, if it is known.
    pub(super) api_type: Option<ApiType>,
    pub(super) may_have_unknown_fields: bool,
}

/// Leaves the request as kube-apiserver would hand it to its chain.
pub(super) fn complete(
    request: &mut Attributes,
    catalog: &Catalog,
    only: Option<Phase>,
) -> Result<Entered, Undecided> {
    check_presence(request)?;
    let api_type = resolve_type(request, catalog)?;
    let mut may_have_unknown_fields = false;
    for (field, object) in [("object", &mut request.object), ("old_object", &mut request.old_object)] {
        if object.is_null() {
            continue;
        }
        if object["kind"].text().is_empty() {
            object["kind"] = request.kind.kind.clone().into();
        }
        if object["apiVersion"].text().is_empty() {
            object["apiVersion"] = request.kind.api_version().into();
        }
        check_metadata(field, object)?;
        if let Some(api_type) = api_type {
            may_have_unknown_fields |=
                api_type.normalize_and_tell(object).map_err(|error| match error.path.as_str() {
                    "" => Undecided::invalid(field, error.cause),
                    path => Undecided::invalid(format!("{field}.{path}"), error.cause),
                })?;
        }
    }
    if let Some(api_type) = api_type {
        api_type
            .check_annotations(&request.object)
            .map_err(|error| Undecided::invalid(format!("object.{}", error.path), error.cause))?;
    }
    resolve_name(request, only)?;
    resolve_namespace(request, api_type)?;
    if request.options.is_null() {
        request.options = default_options(request);
    }
    if request.uid.is_empty() {
        request.uid = new_uid();
    }
    Ok(Entered { api_type: api_type.cloned(), may_have_unknown_fields })
}

fn check_presence(request: &Attributes) -> Result<(), Undecided> {
    let operation = request.operation;
    let (object, old_object) = match operation {
        Operation::Create => (Some(true), Some(false)),
        Operation::Update => (Some(true), Some(true)),
        Operation::Delete => (Some(false), None),
        Operation::Connect => (None, Some(false)),
    };
    let fields = [
        ("object", &request.object, object),
        ("old_object", &request.old_object, old_object),
        ("options", &request.options, None),
    ];
    for (field, value, wanted) in fields {
        let cause = match (value, wanted) {
            (Value::Null, Some(true)) => format!("required for {operation}"),
            (Value::Map(_), Some(false)) => format!("must be empty for {operation}"),
            (Value::Null | Value::Map(_), _) => continue,
            (other, _) => format!("expected a JSON object, found {}", other.type_name()),
        };
        return Err(Undecided::invalid(field, cause));
    }
    Ok(())
}

/// What selectors and plugins read of any object, whether or not its type is known.
fn check_metadata(field: &str, object: &Value) -> Result<(), Undecided> {
    let expect = |path: &dyn std::fmt::Display, value: &Value, wanted: &str| match value.type_name() {
        found if found == wanted || value.is_null() => Ok(()),
        found => Err(Undecided::invalid(
            format!("{field}.metadata{path}"),
            format!("expected {wanted}, found {found}"),
        )),
    };
    let metadata = &object["metadata"];
    expect(&"", metadata, "object")?;
    for (key, value) in metadata.members() {
        match key.as_str() {
            "name" | "generateName" | "namespace" => expect(&format_args!(".{key}"), value, "string")?,
            "labels" | "annotations" => {
                expect(&format_args!(".{key}"), value, "object")?;
                for (name, value) in value.members() {
                    expect(&format_args!(".{key}[{name}]"), value, "string")?;
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn resolve_type<'a>(
    request: &mut Attributes,
    catalog: &'a Catalog,
) -> Result<Option<&'a ApiType>, Undecided> {
    for (field, object) in [("object", &request.object), ("old_object", &request.old_object)] {
        if let Some(key) = ["apiVersion", "kind"]
            .into_iter()
            .find(|key| !matches!(object[key], Value::Null | Value::String(_)))
        {
            let cause = format!("expected string, found {}", object[key].type_name());
            return Err(Undecided::invalid(format!("{field}.{key}"), cause));
        }
        merge_kind(&mut request.kind, GroupVersionKind::of(object), field)?;
    }
    let Attributes { kind, resource, subresource, .. } = request;
    if resource.resource.is_empty() {
        if kind.kind.is_empty() || kind.version.is_empty() {
            return Err(Undecided::invalid(
                "kind",
                "required, since no object states its apiVersion and kind",
            ));
        }
        let unknown = || {
            Undecided::invalid(
                "resource",
                format!("required, since no built-in type or CRD tells it for {kind}"),
            )
        };
        resource.clone_from(
            &catalog
                .by_kind(kind)
                .filter(|found| !found.resource.resource.is_empty())
                .ok_or_else(unknown)?
                .resource,
        );
    } else if resource.version.is_empty() {
        resource.version.clone_from(&kind.version);
    }
    if let Some(api_type) = catalog.by_resource(resource, subresource) {
        // An Eviction may be posted at either of its versions.
        if subresource.is_empty() || kind.kind != api_type.kind.kind || kind.version.is_empty() {
            merge_kind(kind, api_type.kind.clone(), "resource")?;
        }
        return Ok(Some(api_type));
    }
    if kind.kind.is_empty() || kind.version.is_empty() {
        return Err(Undecided::invalid(
            "kind",
            "required, since neither an object nor the resource tells it",
        ));
    }
    // A misspelled resource or subresource would get a known kind past every plugin.
    let known = catalog.by_kind(kind).filter(|known| !known.resource.resource.is_empty());
    if let Some(known) = known.filter(|known| known.resource != *resource && subresource.is_empty()) {
        let (given, own) = (resource.qualified(), known.resource.qualified());
        return Err(Undecided::invalid(
            "resource",
            format!("{given:?} contradicts the kind, whose resource is {own:?}"),
        ));
    }
    if !subresource.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-') {
        return Err(Undecided::invalid("subresource", format!("{subresource:?} is not a lower-case word")));
    }
    Ok(known.filter(|known| known.resource == *resource))
}

/// Takes from `stated` what `kind` lacks. The core group is empty, so only a version shows that a group is given.
fn merge_kind(kind: &mut GroupVersionKind, stated: GroupVersionKind, source: &str) -> Result<(), Undecided> {
    let differs = |a: &Text, b: &Text| !a.is_empty() && !b.is_empty() && a != b;
    let group_given = |kind: &GroupVersionKind| !kind.version.is_empty() || !kind.group.is_empty();
    if differs(&kind.kind, &stated.kind)
        || differs(&kind.version, &stated.version)
        || (group_given(kind) && group_given(&stated) && kind.group != stated.group)
    {
        return Err(Undecided::invalid(
            "kind",
            format!("\"{kind}\" contradicts the {source}'s \"{stated}\""),
        ));
    }
    for (own, stated) in
        [(&mut kind.group, stated.group), (&mut kind.version, stated.version), (&mut kind.kind, stated.kind)]
    {
        if own.is_empty() {
            *own = stated;
        }
    }
    Ok(())
}

/// Takes a value that the request lacks from its objects, which must agree with it and with each other.
fn agree(field: &str, own: &mut Text, objects: [(&str, &Value); 2]) -> Result<(), Undecided> {
    for (source, object) in objects {
        let stated = &object["metadata"][field];
        if own.is_empty() {
            *own = stated.to_text();
        } else if !stated.text().is_empty() && *own != stated.text() {
            return Err(Undecided::invalid(field, format!("{own:?} contradicts the {source}'s {stated:?}")));
        }
    }
    Ok(())
}

fn resolve_name(request: &mut Attributes, only: Option<Phase>) -> Result<(), Undecided> {
    let creates = request.operation == Operation::Create && request.subresource.is_empty();
    let renamed = !request.name.is_empty() && !request.object.name().is_empty();
    if creates && only == Some(Phase::Validate) && renamed {
        // Admit may have done that. Validators are told the name that was asked for, as in Review.
        return Ok(());
    }
    agree("name", &mut request.name, [("object", &request.object), ("old_object", &request.old_object)])?;
    let unnamed = request.object.name().is_empty() && request.object["metadata"]["generateName"].is_null();
    if (creates || request.operation == Operation::Update) && unnamed && !request.name.is_empty() {
        request.object["metadata"]["name"] = request.name.clone().into();
    }
    Ok(())
}

fn resolve_namespace(request: &mut Attributes, api_type: Option<&ApiType>) -> Result<(), Undecided> {
    if request.resource.is("", "namespaces") {
        if !request.namespace.is_empty() && request.namespace != request.name {
            let cause =
                format!("{:?} contradicts the Namespace's name {:?}", request.namespace, request.name);
            return Err(Undecided::invalid("namespace", cause));
        }
        request.namespace.clone_from(&request.name);
    } else if api_type.is_some_and(|api_type| !api_type.namespaced) {
        request.namespace = Text::default();
    } else {
        agree(
            "namespace",
            &mut request.namespace,
            [("object", &request.object), ("old_object", &request.old_object)],
        )?;
        if request.namespace.is_empty() && api_type.is_some() {
            request.namespace = Text::new_static("default");
        }
    }
    settle_namespace(request);
    Ok(())
}

/// The namespace that the object itself must state; none for a cluster-scoped one.
fn own_namespace(request: &Attributes) -> Option<&Text> {
    Some(&request.namespace)
        .filter(|namespace| !namespace.is_empty() && !request.resource.is("", "namespaces"))
}

fn settle_namespace(request: &mut Attributes) {
    if !matches!(request.operation, Operation::Create | Operation::Update) {
        return;
    }
    match (own_namespace(request), request.object.namespace().is_empty()) {
        (Some(namespace), true) => request.object["metadata"]["namespace"] = namespace.clone().into(),
        (None, false) => drop(request.object["metadata"].remove("namespace")),
        _ => {}
    }
}

/// Holds the mutated object to the request's namespace, and on an update to its name, as the registry does.
pub(super) fn keep_identity(request: &mut Attributes) -> Result<(), String> {
    let name = request.object.name();
    if request.operation == Operation::Update && name != request.name {
        return Err(format!(
            "the name of the object ({name}) does not match the name on the URL ({})",
            request.name
        ));
    }
    let stated = request.object.namespace();
    if own_namespace(request).is_some_and(|namespace| !stated.is_empty() && namespace != stated) {
        return Err(
            "the namespace of the provided object does not match the namespace sent on the request".into()
        );
    }
    settle_namespace(request);
    Ok(())
}

fn default_options(request: &Attributes) -> Value {
    let kind = match request.operation {
        Operation::Create => "CreateOptions",
        Operation::Update => "UpdateOptions",
        Operation::Delete => "DeleteOptions",
        Operation::Connect => return Value::Null,
    };
    let mut options = Value::object([("apiVersion", "meta.k8s.io/v1".into()), ("kind", kind.into())]);
    if request.dry_run {
        options["dryRun"] = Value::from_iter(["All"]);
    }
    options
}
