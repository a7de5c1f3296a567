//! How the Kubernetes release is chosen, shown and followed. What each release decides is in the recordings.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use admitd::KubernetesVersion;
use axum::body::Body;
use axum::http::{StatusCode, Uri};
use serde_json::{Value, json};

use crate::support::{Launch, Server, admitd, create, eventually, namespace, pod};

const ZONE: &str = "topology.kubernetes.io/zone";

fn node() -> Value {
    json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "a", "labels": {ZONE: "z"}}})
}

/// From 1.35 a Pod gets its node's zone.
async fn copies_the_zone(server: &Server) -> bool {
    let mut pod = pod("default");
    pod["spec"]["nodeName"] = "a".into();
    let decision = server.review(create(&pod)).await;
    assert!(decision.allowed, "{decision:?}");
    decision.object.contains(ZONE)
}

async fn reports(server: &Server, version: &str, source: &str) -> bool {
    let series = [format!("version=\"{version}\""), format!("source=\"{source}\"")];
    let (_, metrics) = server.get("/metrics").await;
    let mut lines = metrics.lines().filter(|line| line.starts_with("admitd_kubernetes_version_info{"));
    lines.any(|line| series.iter().all(|label| line.contains(label)))
}

/// An API server with a namespace and a node, whose minor version a test sets. Without one, it answers 503.
struct Cluster {
    minor: Arc<Mutex<Option<&'static str>>>,
    kubeconfig: String,
}

impl Cluster {
    async fn start(minor: Option<&'static str>) -> Self {
        let minor = Arc::new(Mutex::new(minor));
        let current = minor.clone();
        let answer = move |uri: Uri| async move {
            let Some(minor) = *current.lock().unwrap() else { return Err(StatusCode::SERVICE_UNAVAILABLE) };
            if uri.query().is_some_and(|query| query.contains("watch=")) {
                return Ok(Body::from_stream(futures::stream::pending::<std::io::Result<String>>()));
            }
            let items = match uri.path() {
                "/version" => return Ok(json!({"major": "1", "minor": minor}).to_string().into()),
                "/api/v1/namespaces" => vec![namespace("default")],
                "/api/v1/nodes" => vec![node()],
                _ => Vec::new(),
            };
            Ok(json!({"metadata": {"resourceVersion": "1"}, "items": items}).to_string().into())
        };
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let kubeconfig = json!({
            "current-context": "c", "contexts": [{"name": "c", "context": {"cluster": "c", "user": "c"}}],
            "clusters": [{"name": "c", "cluster": {"server": format!("http://{}", listener.local_addr().unwrap())}}],
            "users": [{"name": "c", "user": {}}],
        });
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(answer)).into_future());
        Self { minor, kubeconfig: kubeconfig.to_string() }
    }

    fn become_version(&self, minor: &'static str) {
        *self.minor.lock().unwrap() = Some(minor);
    }

    fn launch(&self) -> Launch {
        let launch = Launch::new().file("kubeconfig", &self.kubeconfig).flag("--kubeconfig=kubeconfig");
        launch.flag("--disable-admission-plugins=ServiceAccount")
    }
}

#[tokio::test]
async fn an_upgrade_brings_new_plugins_and_what_they_read() {
    let cluster = Cluster::start(Some("34")).await;
    // 1.35 has removed this gate.
    let server =
        cluster.launch().flag("--feature-gates=UserNamespacesPodSecurityStandards=true").start().await;
    assert!(reports(&server, "1.34", "cluster").await);
    assert!(!copies_the_zone(&server).await);

    cluster.become_version("37+");
    eventually("the upgrade", async || reports(&server, "1.37", "cluster").await).await;
    assert!(copies_the_zone(&server).await);
    server.wait_for_log("deciding as Kubernetes 1.37").await;
    server.wait_for_log("ignored for Kubernetes 1.37").await;
}

#[tokio::test]
async fn a_cluster_that_is_down_at_the_start_tells_its_version_before_the_first_decision() {
    let cluster = Cluster::start(None).await;
    let launch = cluster.launch().flag("--enable-admission-plugins=PodResizeValidator");
    let come_up = async {
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
        cluster.become_version("36");
    };
    let (server, ()) = tokio::join!(launch.start(), come_up);
    assert!(copies_the_zone(&server).await);
    assert!(reports(&server, "1.36", "cluster").await);
}

#[tokio::test]
async fn an_unknown_cluster_gets_the_nearest_release_and_the_flag_beats_any() {
    for (minor, nearest) in [("29", KubernetesVersion::default()), ("99", KubernetesVersion::LATEST)] {
        let cluster = Cluster::start(Some(minor)).await;
        let server = cluster.launch().start().await;
        server.wait_for_log(&format!("does not know Kubernetes 1.{minor}, and decides as {nearest}")).await;
        assert!(reports(&server, &nearest.to_string(), "cluster").await);

        let told = cluster.launch().flag("--kubernetes-version=1.35").start().await;
        assert!(reports(&told, "1.35", "flag").await);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_snapshot_keeps_its_clusters_version() {
    let cluster = Cluster::start(Some("36")).await;
    let home = tempfile::tempdir().unwrap();
    std::fs::write(home.path().join("kubeconfig"), &cluster.kubeconfig).unwrap();
    let output = admitd().args(["snapshot", "--kubeconfig=kubeconfig"]).current_dir(&home).output().unwrap();
    assert!(output.status.success(), "{output:?}");

    let launch = || Launch::new().file("cluster.yaml", &output.stdout).flag("--state=cluster.yaml");
    let server = launch().start().await;
    assert!(reports(&server, "1.36", "snapshot").await);
    assert!(copies_the_zone(&server).await);
    assert!(!copies_the_zone(&launch().flag("--kubernetes-version=1.34").start().await).await);
    assert!(reports(&Launch::new().state(&[node()]).start().await, "1.34", "default").await);
}

#[tokio::test]
async fn what_a_release_lacks_is_refused_by_name() {
    for (flag, cause) in [
        ("--kubernetes-version=1.33", "the valid ones are 1.34, 1.35, 1.36, 1.37 and latest"),
        (
            "--enable-admission-plugins=PodResizeValidator",
            r#"Kubernetes 1.34 has no admission plugin "PodResizeValidator""#,
        ),
        ("--feature-gates=NodeDeclaredFeatures=true", "unrecognized feature gate: NodeDeclaredFeatures"),
    ] {
        let refusal = Launch::new().flag(flag).refusal().await;
        assert!(refusal.contains(cause), "{refusal}");
    }
}

/// The generated table has each plugin's name and default, as kube-apiserver's help lists them.
#[test]
fn each_release_lists_the_plugins_of_its_kube_apiserver() {
    let mut wanted = BTreeSet::new();
    for version in KubernetesVersion::all() {
        let path = format!("{}/src/api/release/tables/{version}/plugins.txt", env!("CARGO_MANIFEST_DIR"));
        for line in std::fs::read_to_string(path).unwrap().lines().skip(1) {
            match line.strip_prefix("- ") {
                Some(removed) => wanted.remove(removed),
                None => wanted.insert(line.to_owned()),
            };
        }
        let output = admitd().args(["plugins", &format!("--kubernetes-version={version}")]).output().unwrap();
        let table = String::from_utf8(output.stdout).unwrap();
        let rows = table.lines().skip(1).map(|row| Vec::from_iter(row.split_whitespace()));
        assert_eq!(
            rows.map(|row| format!("{} {}", row[1], row[3])).collect::<BTreeSet<_>>(),
            wanted,
            "{version}"
        );
    }
}
