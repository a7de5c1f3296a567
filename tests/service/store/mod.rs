//! `--store` in a file: StateService, the ledger, crashes and `admitd state`. tests/e2e has the same with etcd.

mod apply;
mod command;
mod faults;
mod ledger;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;
use tonic::transport::{Channel, Endpoint};

use crate::support::proto::state_service_client::StateServiceClient;
use crate::support::{Launch, Server, create, namespace, proto, quota};

const ORDERS: &str = "count/orders.shop.example.com";

/// A store's file, which outlives the servers that use it.
struct StoreFile {
    _home: TempDir,
    path: PathBuf,
}

impl StoreFile {
    fn new() -> Self {
        let home = TempDir::new().unwrap();
        Self { path: home.path().join("admitd.db"), _home: home }
    }
}

fn on(launch: Launch, store: &Path) -> Launch {
    launch
        .flag(format!("--store={}", store.display()))
        .flag("--admin-listen=127.0.0.1:0")
        .flag("--charge-quota")
}

async fn start() -> Server {
    on(Launch::new(), Path::new("admitd.db")).start().await
}

fn admin(server: &Server) -> StateServiceClient<Channel> {
    let address = format!("http://{}", server.address("--admin-listen"));
    StateServiceClient::new(Endpoint::from_shared(address).unwrap().connect_lazy())
}

fn texts(objects: &[Value]) -> Vec<String> {
    objects.iter().map(Value::to_string).collect()
}

async fn try_apply(
    server: &Server,
    objects: &[Value],
    delete: &[Value],
) -> tonic::Result<proto::ApplyResponse> {
    let request = proto::ApplyRequest { objects: texts(objects), delete: texts(delete), dry_run: false };
    Ok(admin(server).apply(request).await?.into_inner())
}

async fn apply(server: &Server, objects: &[Value]) -> proto::ApplyResponse {
    try_apply(server, objects, &[]).await.unwrap()
}

/// The objects of a kind that the store holds.
async fn stored(server: &Server, kind: &str) -> Vec<Value> {
    let mut request = proto::ListRequest { kind: kind.into(), store_only: true, ..Default::default() };
    let mut objects = Vec::new();
    loop {
        let page = admin(server).list(request.clone()).await.unwrap().into_inner();
        objects.extend(page.items.iter().map(|item| serde_json::from_str::<Value>(&item.object).unwrap()));
        if page.next_page_token.is_empty() {
            return objects;
        }
        request.page_token = page.next_page_token;
    }
}

async fn orders_used(server: &Server, tenant: &str) -> usize {
    let quotas = stored(server, "ResourceQuota").await;
    let quota = quotas.iter().find(|quota| quota["metadata"]["namespace"] == tenant).unwrap();
    let used = quota["status"]["used"][ORDERS].as_str().unwrap();
    used.parse::<admitd::object::Quantity>().unwrap().value().try_into().unwrap()
}

fn order_definition() -> Value {
    let spec =
        json!({"type": "object", "properties": {"items": {"type": "integer", "default": 1, "minimum": 1}}});
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": "orders.shop.example.com"},
        "spec": {
            "group": "shop.example.com", "scope": "Namespaced", "names": {"kind": "Order", "plural": "orders"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        },
    })
}

fn tenant(name: &str, orders: usize) -> [Value; 3] {
    [namespace(name), quota(name, json!({ORDERS: orders.to_string()})), order_definition()]
}

fn order(tenant: &str, name: &str) -> Value {
    let metadata = json!({"name": name, "namespace": tenant});
    json!({"apiVersion": "shop.example.com/v1", "kind": "Order", "metadata": metadata, "spec": {}})
}

fn delete(object: &Value) -> proto::Attributes {
    let operation = proto::Operation::Delete.into();
    proto::Attributes { operation, old_object: object.to_string(), ..Default::default() }
}

async fn place(server: &Server, tenant: &str, name: &str) -> proto::Decision {
    server.review(create(&order(tenant, name))).await
}
