//! What a cluster says of itself: its version, the kinds that it stores, and who admitd is to it.

use http::Method;

use super::Cluster;
use super::failure::Failure;
use crate::api::ServerVersion;
use crate::object::{GroupVersionKind, GroupVersionResource, UserInfo, Value};
use crate::state::{Kind, LiveError};

const ALL_GROUPS: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";
const DISCOVERY: Kind = Kind::new("apidiscovery.k8s.io", "v2", "APIGroupDiscovery", "apigroupdiscoveries");
const VERSION: Kind = Kind::new("", "", "Version", "version");
const SELF_REVIEW: Kind = Kind::new("authentication.k8s.io", "v1", "SelfSubjectReview", "selfsubjectreviews");

impl Cluster {
    pub(crate) async fn version(&self) -> Result<ServerVersion, LiveError> {
        let reply =
            self.calls.make("get", &VERSION, self.connection().get("/version", "application/json")).await;
        let version = reply.and_then(|reply| {
            let info = Value::parse(&reply).map_err(|error| Failure::Malformed(error.to_string()))?;
            ServerVersion::of(&info).ok_or_else(|| Failure::Malformed("it names no version".into()))
        });
        version.map_err(|failure| LiveError(failure.explain("get", "/version")))
    }

    /// Each kind that can be created and listed, at the version that the cluster prefers.
    pub(crate) async fn stored_kinds(&self) -> Result<Vec<GroupVersionKind>, LiveError> {
        let mut kinds: Vec<GroupVersionKind> = Vec::new();
        for path in ["/api", "/apis"] {
            let reply = self.calls.make("get", &DISCOVERY, self.connection().get(path, ALL_GROUPS)).await;
            let groups = parse(reply, "items").map_err(|failure| LiveError(failure.explain("get", path)))?;
            for group in groups.items() {
                for version in group["versions"].items() {
                    for resource in version["resources"].items().iter().filter(|resource| is_stored(resource))
                    {
                        let kind = resource["responseKind"]["kind"].text();
                        if !kinds.iter().any(|known| known.is(group.name(), kind)) {
                            kinds.push(GroupVersionKind::new(group.name(), version["version"].text(), kind));
                        }
                    }
                }
            }
        }
        Ok(kinds)
    }

    pub(super) async fn discovers(&self, resource: &GroupVersionResource) -> Result<bool, LiveError> {
        let path = super::connection::version_path(&resource.group, &resource.version);
        let reply =
            self.calls.make("get", &DISCOVERY, self.connection().get(&path, "application/json")).await;
        match parse(reply, "resources") {
            Ok(listed) => Ok(listed.items().iter().any(|it| it["name"].text() == resource.resource)),
            Err(failure) if failure.has_code(http::StatusCode::NOT_FOUND) => Ok(false),
            Err(failure) => Err(LiveError(failure.explain("get", &path))),
        }
    }

    /// The user that admitd's credentials stand for, as `kubectl auth whoami` finds it. Nothing is stored.
    pub(crate) async fn own_user(&self) -> Result<UserInfo, LiveError> {
        let path = super::connection::collection_path(&SELF_REVIEW, "");
        let review = r#"{"apiVersion":"authentication.k8s.io/v1","kind":"SelfSubjectReview"}"#;
        let call = self.connection().send(Method::POST, &path, review.into());
        let status = parse(self.calls.make("create", &SELF_REVIEW, call).await, "status");
        let user = status.and_then(|status| status["userInfo"].decode().map_err(Failure::Malformed));
        user.map_err(|failure| LiveError(failure.explain("create", &SELF_REVIEW.qualified())))
    }
}

fn is_stored(resource: &Value) -> bool {
    ["create", "list"]
        .iter()
        .all(|wanted| resource["verbs"].items().iter().any(|verb| verb.text() == *wanted))
}

fn parse(reply: Result<String, Failure>, field: &str) -> Result<Value, Failure> {
    let mut reply = Value::parse(&reply?).map_err(|error| Failure::Malformed(error.to_string()))?;
    reply.remove(field).ok_or_else(|| Failure::Malformed(format!("it has no {field}")))
}
