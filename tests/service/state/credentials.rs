//! Credential plugins and token files, against an empty cluster that takes one token.

use std::fs;
use std::process::Output;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use http::{HeaderMap, StatusCode, Uri};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Launch, admitd, eventually};

const FEW_KINDS: &str = "--only-admission-plugins=NamespaceLifecycle";
/// Notes what it was told, and prints the file `credential`.
const PLUGIN: &str = r#"echo "$KUBERNETES_EXEC_INFO" >> "$HERE/runs"; /bin/cat "$HERE/credential""#;

struct Cluster {
    home: TempDir,
    url: String,
    token: Arc<Mutex<String>>,
    /// Requests that had the token, since it last changed.
    accepted: Arc<AtomicUsize>,
}

impl Cluster {
    async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let cluster =
            Self { home: TempDir::new().unwrap(), url, token: Arc::default(), accepted: Arc::default() };
        let token = cluster.token.clone();
        let accepted = cluster.accepted.clone();
        let answer = move |uri: Uri, headers: HeaderMap| async move {
            let token = token.lock().unwrap();
            if headers.get("authorization").is_none_or(|sent| *sent != format!("Bearer {token}")) {
                return (StatusCode::UNAUTHORIZED, String::new());
            }
            accepted.fetch_add(1, SeqCst);
            let empty = json!({
                "major": "1", "minor": "34", "gitVersion": "v1.34.3", "metadata": {"resourceVersion": "1"}, "items": [],
            });
            // A watch ends at once, so that admitd keeps asking.
            (
                StatusCode::OK,
                if uri.to_string().contains("watch=true") { String::new() } else { empty.to_string() },
            )
        };
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(answer)).into_future());
        cluster.rotate("first", None);
        cluster
    }

    /// From now on only this token counts, and the plugin and the file `token` give it.
    fn rotate(&self, token: &str, expires: Option<&str>) {
        let credential =
            json!({"kind": "ExecCredential", "status": {"token": token, "expirationTimestamp": expires}});
        fs::write(self.home.path().join("credential"), credential.to_string()).unwrap();
        fs::write(self.home.path().join("token"), token).unwrap();
        let mut wanted = self.token.lock().unwrap();
        *wanted = token.into();
        self.accepted.store(0, SeqCst);
    }

    fn plugin(&self, script: &str) -> Value {
        json!({
            "apiVersion": "client.authentication.k8s.io/v1", "command": "/bin/sh", "args": ["-c", script],
            "env": [{"name": "HERE", "value": self.home.path()}], "provideClusterInfo": true,
        })
    }

    fn flag(&self, user: Value) -> String {
        let path = self.home.path().join("kubeconfig");
        let file = json!({
            "current-context": "c", "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
            "clusters": [{"name": "c", "cluster": {"server": self.url}}], "users": [{"name": "u", "user": user}],
        });
        fs::write(&path, file.to_string()).unwrap();
        format!("--kubeconfig={}", path.display())
    }

    async fn snapshot(&self, user: Value) -> Output {
        let mut command = tokio::process::Command::from(admitd());
        command
            .args(["snapshot", &self.flag(user)])
            .stdin(std::process::Stdio::null())
            .output()
            .await
            .unwrap()
    }

    fn runs(&self) -> Vec<Value> {
        let runs = fs::read_to_string(self.home.path().join("runs")).unwrap_or_default();
        runs.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    async fn is_read_again(&self) {
        eventually("requests with the token", async || self.accepted.load(SeqCst) >= 2).await;
    }
}

#[tokio::test]
async fn a_plugin_runs_once_a_command_and_is_told_of_the_cluster() {
    let cluster = Cluster::start().await;
    let output = cluster.snapshot(json!({"exec": cluster.plugin(PLUGIN)})).await;
    assert!(output.status.success(), "{output:?}");
    let spec = json!({"interactive": false, "cluster": {"server": cluster.url}});
    let told =
        json!({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "spec": spec});
    assert_eq!(cluster.runs(), [told]);
}

#[tokio::test]
async fn empty_fields_do_not_hide_a_plugin_but_a_token_does() {
    let cluster = Cluster::start().await;
    let mut user = json!({"exec": cluster.plugin(PLUGIN), "token": "first"});
    assert!(cluster.snapshot(user.clone()).await.status.success());
    assert!(cluster.runs().is_empty());
    for field in ["token", "tokenFile", "username", "password", "client-certificate-data", "client-key-data"]
    {
        user[field] = "".into();
    }
    let output = cluster.snapshot(user).await;
    assert!(output.status.success(), "{output:?}");
}

#[tokio::test]
async fn a_rejected_token_is_replaced_by_one_run_of_the_plugin() {
    let cluster = Cluster::start().await;
    let _server = Launch::new().flag(cluster.flag(json!({"exec": cluster.plugin(PLUGIN)}))).start().await;
    cluster.is_read_again().await;
    cluster.rotate("second", Some("2999-01-01T00:00:00Z"));
    cluster.is_read_again().await;
    assert_eq!(cluster.runs().len(), 2);
}

#[tokio::test]
async fn an_expired_token_is_replaced_unasked() {
    let cluster = Cluster::start().await;
    cluster.rotate("first", Some(&(jiff::Timestamp::now() + jiff::SignedDuration::from_secs(1)).to_string()));
    let flag = cluster.flag(json!({"exec": cluster.plugin(PLUGIN)}));
    let _server = Launch::new().flag(flag).flag(FEW_KINDS).start().await;
    eventually("a second run", async || cluster.runs().len() > 1).await;
}

#[tokio::test]
async fn a_rejected_token_file_is_read_again_at_once() {
    let cluster = Cluster::start().await;
    let server =
        Launch::new().flag(cluster.flag(json!({"tokenFile": "token"}))).flag(FEW_KINDS).start().await;
    server.wait_for_log("ready").await;
    cluster.rotate("second", None);
    cluster.is_read_again().await;
    assert_eq!(server.metric("admitd_state_watch_errors_total", &[]).await, 0.0);
}

#[tokio::test]
async fn a_failing_plugin_is_named_and_its_output_is_not_shown() {
    let cluster = Cluster::start().await;
    let mut missing = cluster.plugin("");
    json_patch::merge(&mut missing, &json!({"command": "/no/such/plugin", "installHint": "Install it."}));
    for (plugin, cause) in [
        (cluster.plugin("echo hush; exit 3"), "credential plugin /bin/sh: it ended with exit status: 3"),
        (cluster.plugin("echo '{\"hush'"), "its output is no ExecCredential"),
        (cluster.plugin("echo '{\"status\": {\"hush\": 1}}'"), "neither a token nor a certificate"),
        (cluster.plugin("while printf %9999s hush; do :; done"), "longer than 1 MiB"),
        (missing, "Install it."),
    ] {
        let output = cluster.snapshot(json!({"exec": plugin})).await;
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && said.contains(cause) && !said.contains("hush"), "{said}");
    }
}
