//! No policy vanishes or stays stale in silence.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::json;
use tokio_util::task::AbortOnDropHandle;

use crate::support::{
    Launch, Server, admitd, config_map, create, eventually, list, namespace, policy, signal,
};

const STALENESS: &str = "admitd_state_file_staleness_seconds";

fn guarded() -> Launch {
    Launch::new().file("state/guard.json", list(&policy("guard", "false", json!({})))).flag("--state=state")
}

async fn allows(server: &Server, namespace: &str) -> bool {
    server.review(create(&config_map(namespace))).await.allowed
}

async fn add_namespace_and_see_it(server: &Server, name: &str) {
    fs::write(server.path(&format!("state/{name}.json")), namespace(name).to_string()).unwrap();
    eventually("the new namespace", async || {
        let status = server.review(create(&config_map(name))).await.status;
        status.is_none_or(|status| status.code != 404)
    })
    .await;
}

fn make_pipe(path: &Path) {
    assert!(Command::new("mkfifo").arg(path).status().unwrap().success());
}

#[tokio::test]
async fn a_file_that_never_stands_still_holds_back_nothing() {
    let server = guarded().file("state/restless.yaml", "# start\n").start().await;
    let mut restless = fs::File::options().append(true).open(server.path("state/restless.yaml")).unwrap();
    let _writing = AbortOnDropHandle::new(tokio::spawn(async move {
        loop {
            restless.write_all(b"# more\n").unwrap();
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    }));
    add_namespace_and_see_it(&server, "new").await;
    assert!(!allows(&server, "default").await);
}

#[tokio::test]
async fn a_pipe_in_the_folder_holds_back_nothing() {
    let server = guarded().start().await;
    make_pipe(&server.path("state/a-pipe.yaml"));
    add_namespace_and_see_it(&server, "new").await;
}

#[tokio::test]
async fn a_pipe_that_is_named_is_read_once_and_its_policies_outlast_reloads() {
    let home = tempfile::tempdir().unwrap();
    let pipe = home.path().join("pipe");
    make_pipe(&pipe);
    let launch = Launch::new().flag(format!("--state={}", pipe.display()));
    std::thread::spawn(move || fs::write(pipe, list(&policy("guard", "false", json!({})))));
    let server = launch.file("state/a.yaml", "# nothing").flag("--state=state").start().await;
    add_namespace_and_see_it(&server, "new").await;
    assert!(!allows(&server, "new").await);
}

#[tokio::test]
async fn an_emptied_file_or_folder_is_refused_and_counts_as_stale_until_it_is_mended() {
    let server = guarded().start().await;
    let staleness = async || server.metric(STALENESS, &[r#"source="state""#]).await;
    fs::write(server.path("state/guard.json"), "\n").unwrap();
    server.wait_for_log("guard.json: now empty").await;
    fs::remove_file(server.path("state/guard.json")).unwrap();
    server.wait_for_log("state: now empty").await;
    eventually("staleness", async || staleness().await > 0.0).await;
    assert!(!allows(&server, "default").await);

    fs::write(server.path("state/none.yaml"), "# no policies").unwrap();
    server
        .wait_for_log(
            r#""removed":"ValidatingAdmissionPolicy guard, ValidatingAdmissionPolicyBinding guard""#,
        )
        .await;
    assert!(allows(&server, "default").await);
    eventually("no staleness", async || staleness().await == 0.0).await;
    add_namespace_and_see_it(&server, "new").await;
    server.wait_for_log(r#""added":"Namespace new""#).await;
}

#[tokio::test]
async fn a_hangup_reloads_files_that_have_not_changed() {
    let server = guarded().start().await;
    server.wait_for_log("ready").await;
    signal(server.pid(), "HUP");
    server.wait_for_log("state reloaded").await;
    assert!(!allows(&server, "default").await);
}

#[test]
fn check_warns_of_an_empty_state() {
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("map.json"), config_map("default").to_string()).unwrap();
    fs::write(home.path().join("zero.yaml"), "").unwrap();
    fs::create_dir(home.path().join("folder")).unwrap();
    for path in ["zero.yaml", "folder"] {
        let output =
            admitd().current_dir(&home).args(["check", "--state", path, "map.json"]).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && said.contains("is empty") && said.contains(path), "{said}");
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_reload_that_lacked_file_descriptors_is_tried_again() {
    let server = Launch::new().state(&[namespace("old")]).start().await;
    let limit = |files| {
        let arguments = [format!("--pid={}", server.pid()), format!("--nofile={files}:")];
        assert!(Command::new("prlimit").args(arguments).status().unwrap().success());
    };
    limit(3);
    fs::write(server.path("state.json"), list(&[namespace("new")])).unwrap();
    server.wait_for_log("Too many open files").await;
    limit(256);
    eventually("the new namespace", async || allows(&server, "new").await).await;
}

#[tokio::test]
async fn a_broken_shadow_state_leaves_the_server_alone_and_is_loaded_once_mended() {
    let launch = Launch::new().state(&[namespace("live")]).file("shadow.json", "{]");
    let server = launch.flag("--shadow-state=shadow.json").start().await;
    assert!(allows(&server, "live").await);
    server.wait_for_log("shadow.json:1: ").await;
    eventually("staleness", async || server.metric(STALENESS, &[r#"source="shadow""#]).await > 0.0).await;

    fs::write(server.path("shadow.json"), list(&policy("candidate", "false", json!({})))).unwrap();
    eventually("a disagreement", async || {
        assert!(allows(&server, "live").await);
        server.metric("admitd_shadow_decisions_total", &[r#"result="would_deny""#]).await > 0.0
    })
    .await;
}
