//! What expressions see of a request. It differs a little from one kind of field to the next.

use std::cell::OnceCell;
use std::sync::Arc;

use foldhash::HashMap;

use crate::admission::Attributes;
use crate::api::expressions::Input;
use crate::cel::{Answer, Evaluation, Inputs, Pace, Question, ResourceCheck, Variables};
use crate::object::{GroupVersionKind, GroupVersionResource, Map, Text, UserInfo, Value};
use crate::rules::matcher::Matched;
use crate::state::Stored;

static NULL: Value = Value::Null;

/// A request's objects at the version that a rule matched, and the params that go with them.
#[derive(Clone)]
pub(crate) struct VersionedAttributes {
    pub(crate) matched: Matched,
    pub(crate) object: Value,
    old_object: Value,
    pub(crate) params: Value,
}

impl VersionedAttributes {
    pub(crate) fn new(matched: Matched, (object, old_object): (Value, Value), params: Value) -> Self {
        Self { matched, object, old_object, params }
    }
}

/// What holds for all of a request's expressions, and so is worked out once.
#[derive(Default)]
pub(super) struct Memory {
    pub(super) answers: HashMap<Question, Answer>,
    pub(super) namespace: Option<Arc<Stored>>,
    declared_namespace: OnceCell<Value>,
    whole_namespace: OnceCell<Value>,
    /// At the request's own version.
    request: OnceCell<Value>,
}

/// The kind of field that is evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Condition,
    Validation,
    Message,
    Annotation,
    Mutation,
}

/// All that a job reads.
pub(crate) struct Activation<'a> {
    pub(super) request: &'a Attributes,
    pub(super) versioned: &'a VersionedAttributes,
    pub(super) memory: &'a Memory,
    pub(super) pace: &'a Pace,
}

impl Activation<'_> {
    pub(crate) fn at(&self, stage: Stage) -> Staged<'_> {
        Staged { activation: self, stage, converted_request: OnceCell::new() }
    }
}

/// An activation as one kind of field sees it.
pub(crate) struct Staged<'a> {
    activation: &'a Activation<'a>,
    stage: Stage,
    converted_request: OnceCell<Value>,
}

impl Staged<'_> {
    pub(crate) fn evaluation<'a>(&'a self, variables: &'a Variables, budget: u64) -> Evaluation<'a> {
        Evaluation::new(self, variables, budget, self.activation.pace)
    }

    fn request(&self) -> &Value {
        let Activation { request, versioned, memory, .. } = self.activation;
        let kind = versioned.matched.kind(request);
        let matched = versioned.matched.resource(request);
        // Kubernetes tells a condition the matched kind, but the resource that was asked for.
        let resource = if self.stage == Stage::Condition { &request.resource } else { matched };
        let cell = if *matched == request.resource { &memory.request } else { &self.converted_request };
        cell.get_or_init(|| admission_request(request, kind, resource))
    }

    fn namespace(&self) -> &Value {
        let memory = self.activation.memory;
        match (&memory.namespace, self.stage) {
            (None, _) | (_, Stage::Condition) => &NULL,
            (Some(stored), Stage::Validation | Stage::Message) => {
                memory.declared_namespace.get_or_init(|| declared_part(stored))
            }
            (Some(stored), Stage::Annotation | Stage::Mutation) => {
                memory.whole_namespace.get_or_init(|| without_type(stored))
            }
        }
    }
}

impl Inputs for Staged<'_> {
    fn document(&self, slot: usize) -> &Value {
        let versioned = self.activation.versioned;
        match Input::ALL.get(slot) {
            Some(Input::Object) => &versioned.object,
            Some(Input::OldObject) => &versioned.old_object,
            Some(Input::Params) => &versioned.params,
            Some(Input::Request) => self.request(),
            Some(Input::NamespaceObject) => self.namespace(),
            None => &NULL,
        }
    }

    fn request_resource(&self) -> ResourceCheck {
        let request = self.activation.request;
        ResourceCheck {
            group: request.resource.group.clone(),
            resource: request.resource.resource.clone(),
            subresource: request.subresource.clone(),
            namespace: request.namespace.clone(),
            name: request.name.clone(),
            ..ResourceCheck::default()
        }
    }

    fn has_authorizer(&self) -> bool {
        !matches!(self.stage, Stage::Message | Stage::Annotation)
    }

    fn authorize(&self, question: &Question) -> Option<Answer> {
        self.activation.memory.answers.get(question).cloned()
    }
}

/// An AdmissionRequest without its uid and objects. The members are in key order, which saves a sort.
fn admission_request(
    request: &Attributes,
    kind: &GroupVersionKind,
    resource: &GroupVersionResource,
) -> Value {
    let text = |text: &Text| Some(Value::from(text.clone()));
    let unless_empty = |value: &Text| text(value).filter(|_| !value.is_empty());
    let of_kind = |GroupVersionKind { group, version, kind }: &_| {
        present([("group", text(group)), ("kind", text(kind)), ("version", text(version))])
    };
    let of_resource = |GroupVersionResource { group, version, resource }: &_| {
        present([("group", text(group)), ("resource", text(resource)), ("version", text(version))])
    };
    let (own_kind, own_resource) = (of_kind(&request.kind), of_resource(&request.resource));
    present([
        ("dryRun", Some(request.dry_run.into())),
        ("kind", Some(if *kind == request.kind { own_kind.clone() } else { of_kind(kind) })),
        ("name", unless_empty(&request.name)),
        ("namespace", unless_empty(&request.namespace)),
        ("object", Some(Value::Null)),
        ("oldObject", Some(Value::Null)),
        ("operation", Some(Text::new_static(request.operation.as_str()).into())),
        ("options", Some(request.options.clone())),
        ("requestKind", Some(own_kind)),
        ("requestResource", Some(own_resource.clone())),
        ("requestSubResource", unless_empty(&request.subresource)),
        ("resource", Some(if *resource == request.resource { own_resource } else { of_resource(resource) })),
        ("subResource", unless_empty(&request.subresource)),
        ("uid", Some(Text::default().into())),
        ("userInfo", Some(user_info(&request.user))),
    ])
}

fn user_info(UserInfo { username, uid, groups, extra }: &UserInfo) -> Value {
    let list = |items: &[String]| items.iter().map(String::as_str).collect::<Value>();
    let text = |text: &str| (!text.is_empty()).then(|| text.into());
    let extras = || Value::Map(extra.iter().map(|(key, items)| (key, list(items))).collect());
    present([
        ("extra", (!extra.is_empty()).then(extras)),
        ("groups", (!groups.is_empty()).then(|| list(groups))),
        ("uid", text(uid)),
        ("username", text(username)),
    ])
}

fn present<const N: usize>(members: [(&'static str, Option<Value>); N]) -> Value {
    let mut found = Vec::with_capacity(N);
    found.extend(members.into_iter().filter_map(|(key, value)| Some((Text::new_static(key), value?))));
    debug_assert!(found.is_sorted_by_key(|(key, _)| key));
    Value::Map(Map::from_sorted(found))
}

/// Kubernetes' typed caches hold objects without `apiVersion` and `kind`.
pub(crate) fn without_type(object: &Value) -> Value {
    let mut object = object.clone();
    object.make_map().retain(|key, _| !matches!(key.as_str(), "apiVersion" | "kind"));
    object
}

/// A Namespace without the members that the type of `namespaceObject` lacks.
fn declared_part(namespace: &Value) -> Value {
    let mut namespace = without_type(namespace);
    for undeclared in ["managedFields", "ownerReferences", "selfLink"] {
        if namespace["metadata"].member(undeclared).is_some() {
            namespace["metadata"].remove(undeclared);
        }
    }
    namespace
}
