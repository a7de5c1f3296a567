//! The proto's requests as JSON. A field has its name in camelCase or as in the proto, and an unknown one is an error.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::server::grpc::proto;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with attributes")]
pub(super) struct Decide {
    pub(super) attributes: Option<Attributes>,
    pub(super) reply: Option<ReplyOptions>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with an operation")]
pub(super) struct Handles {
    operation: Operation,
    resource: Option<Resource>,
    subresource: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with a receipt")]
pub(super) struct Undo {
    pub(super) receipt: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "an object")]
pub(super) struct Attributes {
    uid: Option<String>,
    operation: Operation,
    kind: Option<Kind>,
    resource: Option<Resource>,
    subresource: Option<String>,
    namespace: Option<String>,
    name: Option<String>,
    object: Option<Document>,
    #[serde(alias = "old_object")]
    old_object: Option<Document>,
    options: Option<Document>,
    #[serde(alias = "dry_run")]
    dry_run: Option<bool>,
    #[serde(alias = "user_info")]
    user_info: Option<UserInfo>,
    context: Option<Vec<Document>>,
    #[serde(alias = "min_revision")]
    min_revision: Option<Revision>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields, expecting = "an object")]
pub(super) struct ReplyOptions {
    patch: bool,
    explain: bool,
    #[serde(alias = "all_violations")]
    all_violations: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Operation {
    #[serde(alias = "OPERATION_CREATE")]
    Create,
    #[serde(alias = "OPERATION_UPDATE")]
    Update,
    #[serde(alias = "OPERATION_DELETE")]
    Delete,
    #[serde(alias = "OPERATION_CONNECT")]
    Connect,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with group, version and kind")]
struct Kind {
    group: String,
    version: String,
    kind: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with group, version and resource")]
struct Resource {
    group: String,
    version: String,
    resource: String,
}

/// As Kubernetes writes it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with a username")]
struct UserInfo {
    username: Option<String>,
    uid: Option<String>,
    groups: Option<Vec<String>>,
    extra: Option<BTreeMap<String, Vec<String>>>,
}

/// The text of a JSON value, which is then parsed and bounded exactly as that of a gRPC call.
#[derive(Deserialize)]
#[serde(from = "Box<RawValue>")]
struct Document(String);

impl From<Box<RawValue>> for Document {
    fn from(raw: Box<RawValue>) -> Self {
        Self(Box::<str>::from(raw).into())
    }
}

/// Protobuf's JSON writes a 64-bit number as a string, so that is how a caller may have got it.
struct Revision(u64);

impl<'de> Deserialize<'de> for Revision {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        let Document(text) = Document::deserialize(reader)?;
        text.trim_matches('"')
            .parse()
            .map(Self)
            .map_err(|_| serde::de::Error::custom("expected a whole number"))
    }
}

impl From<Handles> for proto::HandlesRequest {
    fn from(call: Handles) -> Self {
        Self {
            operation: call.operation.number(),
            resource: call.resource.map(Into::into),
            subresource: call.subresource.unwrap_or_default(),
        }
    }
}

impl From<Attributes> for proto::Attributes {
    fn from(sent: Attributes) -> Self {
        let text = |document: Option<Document>| document.map(|Document(text)| text).unwrap_or_default();
        Self {
            uid: sent.uid.unwrap_or_default(),
            operation: sent.operation.number(),
            kind: sent.kind.map(|Kind { group, version, kind }| proto::GroupVersionKind {
                group,
                version,
                kind,
            }),
            resource: sent.resource.map(Into::into),
            subresource: sent.subresource.unwrap_or_default(),
            namespace: sent.namespace.unwrap_or_default(),
            name: sent.name.unwrap_or_default(),
            object: text(sent.object),
            old_object: text(sent.old_object),
            options: text(sent.options),
            dry_run: sent.dry_run.unwrap_or_default(),
            user_info: sent.user_info.map(Into::into),
            context: sent.context.unwrap_or_default().into_iter().map(|Document(text)| text).collect(),
            min_revision: sent.min_revision.map_or(0, |Revision(number)| number),
        }
    }
}

impl From<ReplyOptions> for proto::ReplyOptions {
    fn from(ReplyOptions { patch, explain, all_violations }: ReplyOptions) -> Self {
        Self { patch, explain, all_violations }
    }
}

impl From<Resource> for proto::GroupVersionResource {
    fn from(Resource { group, version, resource }: Resource) -> Self {
        Self { group, version, resource }
    }
}

impl From<UserInfo> for proto::UserInfo {
    fn from(user: UserInfo) -> Self {
        let extra = user.extra.into_iter().flatten().map(|(key, items)| (key, proto::ExtraValue { items }));
        Self {
            username: user.username.unwrap_or_default(),
            uid: user.uid.unwrap_or_default(),
            groups: user.groups.unwrap_or_default(),
            extra: extra.collect(),
        }
    }
}

impl Operation {
    fn number(self) -> i32 {
        match self {
            Self::Create => proto::Operation::Create,
            Self::Update => proto::Operation::Update,
            Self::Delete => proto::Operation::Delete,
            Self::Connect => proto::Operation::Connect,
        }
        .into()
    }
}
