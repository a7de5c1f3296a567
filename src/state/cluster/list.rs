//! Lists a collection page by page, and finds the version at which a cluster serves it.

use std::time::Duration;

use http::StatusCode;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::connection::{Connection, JSON, collection_path, escape, version_path};
use super::failure::{Failure, within};
use super::shape::{Arrival, Projection};
use crate::object::{Text, Value};
use crate::state::Kind;

const PAGE_OBJECTS: usize = 500;
const PAGE_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Deserialize)]
struct Page<'a> {
    metadata: Position,
    /// Required, so that some other reply is never taken for an empty list.
    #[serde(borrow, deserialize_with = "Option::deserialize")]
    items: Option<Vec<&'a RawValue>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Position {
    resource_version: Text,
    r#continue: Text,
}

/// Hands on every object of one consistent list, and returns the list's resourceVersion.
pub(super) async fn list(
    connection: &Connection,
    shape: &Projection,
    namespace: &str,
    mut found: impl FnMut(Arrival),
) -> Result<Text, Failure> {
    let collection = collection_path(&shape.kind, namespace);
    let mut limit = PAGE_OBJECTS;
    let mut next = String::new();
    loop {
        let path = format!("{collection}?limit={limit}{next}");
        let text = match within(PAGE_TIMEOUT, connection.get(&path, shape.accept(true))).await {
            Err(Failure::TooLarge) if limit > 1 => {
                limit = limit.div_ceil(8);
                continue;
            }
            reply => reply?,
        };
        let page: Page = serde_json::from_str(&text).map_err(Failure::malformed)?;
        for item in page.items.unwrap_or_default() {
            found(shape.read(item.get())?);
        }
        if page.metadata.r#continue.is_empty() {
            return Ok(page.metadata.resource_version);
        }
        next = format!("&continue={}", escape(&page.metadata.r#continue));
    }
}

/// The kind's own version if the cluster serves that, else the one that it prefers, if there is any.
pub(super) async fn served_version(connection: &Connection, kind: &Kind) -> Result<Option<Text>, Failure> {
    let discover = async |path: String| match within(PAGE_TIMEOUT, connection.get(&path, JSON)).await {
        Err(failure) if failure.has_code(StatusCode::NOT_FOUND) => Ok(Value::Null),
        reply => Value::parse(&reply?).map_err(|error| Failure::Malformed(error.to_string())),
    };
    let group = discover(format!("/apis/{}", escape(&kind.key.group))).await?;
    let mut versions: Vec<Text> =
        group["versions"].items().iter().map(|it| it["version"].to_text()).collect();
    versions.sort_by_key(|version| *version != kind.version);
    for version in versions {
        let served = discover(version_path(&kind.key.group, &version)).await?;
        if served["resources"].items().iter().any(|resource| resource["name"].text() == kind.resource) {
            return Ok(Some(version));
        }
    }
    Ok(None)
}
