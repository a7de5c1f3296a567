//! Runs a credential plugin, such as `aws eks get-token`, by client-go's ExecCredential protocol.

use std::io::{ErrorKind, IsTerminal};
use std::process::Stdio;
use std::time::Duration;

use jiff::Timestamp;
use kube::config::{ExecConfig, ExecInteractiveMode};
use rustls::sign::CertifiedKey;
use tokio::io::AsyncReadExt;
use tokio::process::Command;
use tokio::time::{Instant, timeout};

use super::credential::{Credential, bearer, given};
use crate::crypto::identity;
use crate::manifest;
use crate::object::{Value, document};

/// Long enough to sign in with a browser.
const TIMEOUT: Duration = Duration::from_mins(3);
const MAX_OUTPUT_BYTES: u64 = 1 << 20;

/// No error quotes the plugin's output, which holds the credential.
pub(super) async fn run(plugin: &ExecConfig) -> Result<Credential, String> {
    let program = given(plugin.command.as_deref()).ok_or("exec: command is missing")?;
    let outcome = match timeout(TIMEOUT, output(program, plugin)).await {
        Ok(output) => output.and_then(|output| read(&output)),
        Err(_) => Err(format!("no answer within {TIMEOUT:?}")),
    };
    outcome.map_err(|cause| format!("credential plugin {program}: {cause}"))
}

async fn output(program: &str, plugin: &ExecConfig) -> Result<Vec<u8>, String> {
    // Standard input that is no terminal may be carrying manifests.
    let interactive = match (&plugin.interactive_mode, std::io::stdin().is_terminal()) {
        (Some(ExecInteractiveMode::Never), _) => false,
        (Some(ExecInteractiveMode::Always), false) => {
            return Err("interactiveMode is Always, and standard input is no terminal".into());
        }
        (_, is_terminal) => is_terminal,
    };
    let mut spec = document!({"interactive": interactive});
    if plugin.provide_cluster_info {
        spec["cluster"] = document!(plugin.cluster);
    }
    let request = document!({"apiVersion": plugin.api_version, "kind": "ExecCredential", "spec": spec});
    let variables = plugin.env.iter().flatten().filter_map(|entry| entry.get("name").zip(entry.get("value")));
    let started = (Command::new(program).args(plugin.args.iter().flatten()))
        .envs(variables)
        .env("KUBERNETES_EXEC_INFO", request.to_json())
        .stdin(if interactive { Stdio::inherit() } else { Stdio::null() })
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn();
    let mut child = started.map_err(|error| match &plugin.install_hint {
        Some(hint) if error.kind() == ErrorKind::NotFound => format!("{error}; {}", hint.trim()),
        _ => error.to_string(),
    })?;

    let mut output = Vec::new();
    if let Some(stdout) = child.stdout.take() {
        stdout
            .take(MAX_OUTPUT_BYTES + 1)
            .read_to_end(&mut output)
            .await
            .map_err(|error| error.to_string())?;
    }
    if output.len() as u64 > MAX_OUTPUT_BYTES {
        return Err("its output is longer than 1 MiB".into());
    }
    let status = child.wait().await.map_err(|error| error.to_string())?;
    if status.success() { Ok(output) } else { Err(format!("it ended with {status}")) }
}

fn read(output: &[u8]) -> Result<Credential, String> {
    let reply = manifest::read_one(output).or(Err("its output is no ExecCredential"))?;
    let status = &reply["status"];
    let token = given(status["token"].as_str());
    let token =
        token.map(|token| bearer(token.as_bytes()).ok_or("status.token: must be on one line")).transpose()?;
    let identity = match (status["clientCertificateData"].text(), status["clientKeyData"].text()) {
        ("", "") if token.is_none() => return Err("its output has neither a token nor a certificate".into()),
        ("", "") => None,
        (certificate, key) => Some(
            identity(certificate.as_bytes(), key.as_bytes()).map_err(|error| format!("status: {error}"))?,
        ),
    };
    let expires = stated_expiry(status)?.into_iter().chain(identity.as_ref().and_then(not_after)).min();
    Ok(Credential { token, identity: identity.map(Into::into), expires: expires.and_then(instant) })
}

fn stated_expiry(status: &Value) -> Result<Option<Timestamp>, &'static str> {
    let parsed = given(status["expirationTimestamp"].as_str()).map(str::parse).transpose();
    parsed.or(Err("status.expirationTimestamp: expected a time as in RFC 3339"))
}

/// A server may refuse an expired certificate in the handshake, where there is no 401 to act on.
fn not_after(identity: &CertifiedKey) -> Option<Timestamp> {
    let (_, certificate) = x509_parser::parse_x509_certificate(identity.cert.first()?).ok()?;
    Timestamp::from_second(certificate.validity().not_after.timestamp()).ok()
}

fn instant(time: Timestamp) -> Option<Instant> {
    Instant::now().checked_add(time.duration_since(Timestamp::now()).try_into().unwrap_or_default())
}
