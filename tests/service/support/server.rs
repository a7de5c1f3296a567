//! `admitd serve` as a child process, in a folder of its own.

use std::fs;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};

use serde_json::Value;
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tonic::transport::{Channel, Endpoint};

use super::proto::admission_service_client::AdmissionServiceClient;
use super::{eventually, list, proto};

pub type Client = AdmissionServiceClient<Channel>;

/// The binary, without the settings of whoever runs the tests. `ADMITD` names another, such as a release's.
pub fn admitd() -> Command {
    let mut command = Command::new(std::env::var_os("ADMITD").unwrap_or(env!("CARGO_BIN_EXE_admitd").into()));
    command.env_clear();
    command
}

/// Sends a process the signal of this name, such as `TERM`.
pub fn signal(pid: u32, name: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {pid}")]).status().unwrap().success());
}

/// A server that is about to start. Relative paths in its flags are within its folder.
pub struct Launch {
    home: TempDir,
    command: Command,
}

impl Launch {
    pub fn new() -> Self {
        Self::with(admitd())
    }

    /// The server takes the place of a shell that has run this, and so has its limits.
    pub fn after_shell(script: &str) -> Self {
        let mut shell = Command::new("/bin/sh");
        shell.env_clear().args(["-c", &format!(r#"{script}; exec "$@""#), "sh"]).arg(admitd().get_program());
        Self::with(shell)
    }

    fn with(mut command: Command) -> Self {
        let home = TempDir::new().unwrap();
        command.current_dir(&home).args(["serve", "--log-format=json", "--metrics-listen=127.0.0.1:0"]);
        Self { home, command }
    }

    pub fn flag(mut self, flag: impl AsRef<str>) -> Self {
        self.command.arg(flag.as_ref());
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        let path = self.home.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// Serves these objects from `state.json`.
    pub fn state(self, objects: &[Value]) -> Self {
        self.file("state.json", list(objects)).flag("--state=state.json")
    }

    fn spawn(mut self) -> Server {
        if !self.command.get_args().any(|flag| flag.to_string_lossy().starts_with("--listen=")) {
            self.command.arg("--listen=127.0.0.1:0");
        }
        let log = fs::File::create(self.home.path().join("admitd.log")).unwrap();
        let process = self.command.stderr(log).spawn().unwrap();
        Server { home: self.home, process, client: None }
    }

    /// Returns once the server listens.
    pub async fn start(self) -> Server {
        let mut server = self.spawn();
        eventually("the server listening", async || {
            assert!(server.process.try_wait().unwrap().is_none(), "admitd exited: {}", server.log());
            server.try_address("--listen").is_some()
        })
        .await;
        server.client = Some(Client::new(server.channel()).max_decoding_message_size(usize::MAX));
        server
    }

    /// What a server that must not start has to say.
    pub async fn refusal(self) -> String {
        let mut server = self.spawn();
        assert_eq!(server.exit().await.code(), Some(2), "{}", server.log());
        server.log()
    }
}

/// Killed when dropped.
pub struct Server {
    home: TempDir,
    process: Child,
    client: Option<Client>,
}

impl Server {
    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.path("admitd.log")).unwrap()
    }

    pub async fn wait_for_log(&self, text: &str) {
        eventually(text, async || self.log().contains(text)).await;
    }

    fn try_address(&self, flag: &str) -> Option<String> {
        let log = self.log();
        let mut events = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        Some(events.find(|event| event["flag"] == flag)?["address"].as_str()?.to_owned())
    }

    /// Where the listener of this flag is.
    pub fn address(&self, flag: &str) -> String {
        self.try_address(flag).unwrap()
    }

    /// A new connection to the gRPC listener, without TLS.
    pub fn channel(&self) -> Channel {
        let address = self.address("--listen");
        let target = match address.strip_prefix("unix:") {
            Some(path) => format!("unix://{}", self.path(path).display()),
            None => format!("http://{address}"),
        };
        Endpoint::from_shared(target).unwrap().connect_lazy()
    }

    pub fn client(&self) -> Client {
        self.client.clone().unwrap()
    }

    pub async fn try_review(
        &self,
        attributes: proto::Attributes,
        reply: proto::ReplyOptions,
    ) -> tonic::Result<proto::Decision> {
        let request = proto::ReviewRequest { attributes: Some(attributes), reply: Some(reply) };
        Ok(self.client().review(request).await?.into_inner().decision.unwrap())
    }

    pub async fn review(&self, attributes: proto::Attributes) -> proto::Decision {
        self.try_review(attributes, proto::ReplyOptions::default()).await.unwrap()
    }

    /// The status code and body of a page of the metrics listener.
    pub async fn get(&self, path: &str) -> (u16, String) {
        let mut stream = tokio::net::TcpStream::connect(self.address("--metrics-listen")).await.unwrap();
        stream.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes()).await.unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).await.unwrap();
        (reply[9..12].parse().unwrap(), reply.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    /// The sum of a metric's series that have all these labels, each written as `name="value"`.
    pub async fn metric(&self, name: &str, labels: &[&str]) -> f64 {
        let (_, page) = self.get("/metrics").await;
        let wanted = |line: &&str| {
            line.strip_prefix(name).is_some_and(|rest| rest.starts_with(['{', ' ']))
                && labels.iter().all(|label| line.contains(label))
        };
        page.lines().filter(wanted).map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap()).sum()
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    pub fn terminate(&self) {
        signal(self.pid(), "TERM");
    }

    pub async fn exit(&mut self) -> ExitStatus {
        eventually("the server's exit", async || self.process.try_wait().unwrap().is_some()).await;
        self.process.wait().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if self.process.kill().is_ok() {
            self.process.wait().unwrap();
        }
    }
}
