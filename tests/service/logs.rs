//! Logs that cannot be written, logs that are rotated, and text that would steer a terminal.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tonic::transport::Endpoint;

use crate::support::{Client, Launch, PATIENCE, admitd, config_map, create, eventually, proto, signal};

struct KilledWhenDropped(Child);

impl Drop for KilledWhenDropped {
    fn drop(&mut self) {
        _ = self.0.kill();
        self.0.wait().unwrap();
    }
}

#[tokio::test]
async fn a_standard_error_that_nobody_reads_loses_lines_and_holds_up_nothing() {
    let flags =
        "serve --listen=127.0.0.1:0 --metrics-listen=127.0.0.1:0 --log-format=json --log-level=admitd=debug";
    let mut server =
        KilledWhenDropped(admitd().args(flags.split(' ')).stderr(Stdio::piped()).spawn().unwrap());
    let mut log = BufReader::new(server.0.stderr.take().unwrap()).lines();
    let mut address = |flag: &str| {
        let mut events = log.by_ref().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        events.find(|event| event["flag"] == flag).unwrap()["address"].as_str().unwrap().to_owned()
    };
    let metrics = address("--metrics-listen");
    let endpoint = Endpoint::from_shared(format!("http://{}", address("--listen"))).unwrap();
    let mut client = Client::new(endpoint.connect_lazy());

    // Each call logs its uid.
    let attributes = Some(proto::Attributes { uid: "u".repeat(500_000), ..create(&config_map("default")) });
    for _ in 0..12 {
        let call = client.review(proto::ReviewRequest { attributes: attributes.clone(), reply: None });
        tokio::time::timeout(PATIENCE, call).await.expect("an answer").unwrap();
    }
    let mut stream = tokio::net::TcpStream::connect(metrics).await.unwrap();
    stream.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").await.unwrap();
    let mut page = String::new();
    stream.read_to_string(&mut page).await.unwrap();
    let dropped = page.lines().find_map(|line| line.strip_prefix("admitd_log_lines_dropped_total "));
    assert_ne!(dropped.unwrap(), "0");

    signal(server.0.id(), "TERM");
    eventually("the exit", async || server.0.try_wait().unwrap().is_some()).await;
    assert!(server.0.wait().unwrap().success());
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_under_a_commands_output_is_no_panic() {
    let folder = tempfile::tempdir().unwrap();
    let binding = json!({
        "apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingAdmissionPolicyBinding",
        "metadata": {"name": "b"}, "spec": {"policyName": "missing", "validationActions": ["Deny"]},
    });
    fs::write(folder.path().join("warns.json"), binding.to_string()).unwrap();
    fs::write(folder.path().join("map.json"), config_map("default").to_string()).unwrap();
    let full = || File::create("/dev/full").unwrap();
    let code = |arguments: &str, out: Stdio| {
        let mut command = admitd();
        command.current_dir(&folder).args(arguments.split(' ')).stdout(out).stderr(full());
        command.status().unwrap().code()
    };
    assert_eq!(code("check --state=warns.json map.json", Stdio::null()), Some(0));
    assert_eq!(code("check missing.json", Stdio::null()), Some(2));
    assert_eq!(code("serve --state=missing.json", Stdio::null()), Some(2));
    assert_eq!(code("plugins", full().into()), Some(2));
}

#[tokio::test]
async fn sighup_reopens_the_decision_log() {
    let server = Launch::new().flag("--decision-log=log").start().await;
    let lines = |name| fs::read_to_string(server.path(name)).unwrap().lines().count();
    server.review(create(&config_map("default"))).await;
    eventually("the first line", async || lines("log") == 1).await;

    fs::rename(server.path("log"), server.path("log.1")).unwrap();
    signal(server.pid(), "HUP");
    server.wait_for_log("decision log reopened").await;
    server.review(create(&config_map("default"))).await;
    eventually("a line in the new file", async || lines("log") == 1).await;

    fs::rename(server.path("log"), server.path("log.2")).unwrap();
    fs::create_dir(server.path("log")).unwrap();
    signal(server.pid(), "HUP");
    server.wait_for_log("the old file stays in use").await;
    server.review(create(&config_map("default"))).await;
    eventually("a line in the old file", async || lines("log.2") == 2).await;
    assert_eq!(lines("log.1"), 1);
}

const STEERING: &str = "a\r\nb\u{9b}2J\u{1b}[2J";

#[track_caller]
fn assert_harmless(text: &str) {
    assert!(!text.contains(|character: char| character.is_control() && character != '\n'), "{text:?}");
    // A report may break a message's lines, but it indents them.
    assert!(text.contains(r"b\u") && !text.contains("\nb"), "{text:?}");
}

#[test]
fn control_characters_in_an_error_or_a_report_stay_text() {
    let folder = tempfile::tempdir().unwrap();
    let mut object = config_map("default");
    object["data"] = json!({STEERING: 1});
    fs::write(folder.path().join("bad.json"), object.to_string()).unwrap();
    let commands = [
        "serve --state=bad.json",
        "check --state=bad.json bad.json",
        "check bad.json",
        "check -ojson bad.json",
    ];
    for arguments in commands {
        let output = admitd().current_dir(&folder).args(arguments.split(' ')).output().unwrap();
        assert_harmless(str::from_utf8(&[output.stdout, output.stderr].concat()).unwrap());
    }
}

#[tokio::test]
async fn control_characters_in_json_logs_stay_text() {
    let mut server = Launch::new().flag("--decision-log=log").flag("--log-level=admitd=debug").start().await;
    server.review(proto::Attributes { uid: STEERING.into(), ..create(&config_map("default")) }).await;
    server.terminate();
    server.exit().await;
    let decisions = fs::read_to_string(server.path("log")).unwrap();
    assert_harmless(&server.log());
    assert_harmless(&decisions);
    assert_eq!(serde_json::from_str::<Value>(&decisions).unwrap()["uid"], STEERING);
}
