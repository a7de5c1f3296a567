//! `admitd state`: StateService from a shell.

mod change;
mod list;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use tonic::transport::Channel;

use crate::client::grpc::{ClientFiles, endpoint, with_causes};
use crate::engine::StartError;
use crate::server::proto::state_service_client::StateServiceClient;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const CALL_TIMEOUT: Duration = Duration::from_secs(60);
/// An object of a file is not held to the limit on requests.
const MAX_PAGE_BYTES: usize = 64 << 20;

type Client = StateServiceClient<Channel>;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    connection: Connection,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Store the objects of manifests, all or none
    Apply(change::Apply),
    /// Delete objects from the store, all or none. A Namespace takes its objects and its ledger with it
    Delete(change::Delete),
    /// Show what is loaded and from where, or write a backup
    List(list::Arguments),
}

#[derive(clap::Args)]
#[command(next_help_heading = "Connection")]
struct Connection {
    /// The server's --admin-listen: HOST:PORT or unix:PATH
    #[arg(long, global = true, value_name = "ADDRESS", env = "ADMITD_SERVER")]
    server: Option<String>,

    /// Speak TLS, and trust these authorities
    #[arg(long, global = true, value_name = "FILE")]
    ca_file: Option<PathBuf>,

    /// The certificate to show, as PEM
    #[arg(long, global = true, value_name = "FILE")]
    cert_file: Option<PathBuf>,

    /// The private key of --cert-file, as PEM
    #[arg(long, global = true, value_name = "FILE")]
    key_file: Option<PathBuf>,
}

impl Connection {
    async fn open(&self) -> Result<Client, StartError> {
        let missing =
            || StartError::new("give --server or ADMITD_SERVER: the address of a server's --admin-listen");
        let server = self.server.as_deref().ok_or_else(missing)?;
        let files = match (self.ca_file.as_deref(), self.cert_file.as_deref(), self.key_file.as_deref()) {
            (None, None, None) => None,
            (Some(authorities), None, None) => Some(ClientFiles { authorities, identity: None }),
            (Some(authorities), Some(certificate), Some(key)) => {
                Some(ClientFiles { authorities, identity: Some((certificate, key)) })
            }
            _ => return Err(StartError::new("--cert-file and --key-file need each other, and --ca-file")),
        };
        let failed = |cause| StartError::about(format_args!("--server {server}"), cause);
        let endpoint =
            endpoint(server, files).map_err(failed)?.connect_timeout(CONNECT_TIMEOUT).timeout(CALL_TIMEOUT);
        let channel = endpoint.connect().await.map_err(|error| failed(with_causes(&error)))?;
        Ok(Client::new(channel).max_decoding_message_size(MAX_PAGE_BYTES))
    }
}

pub(super) async fn run(Arguments { command, connection }: Arguments) -> Result<ExitCode, StartError> {
    let client = connection.open().await?;
    match command {
        Command::Apply(arguments) => change::apply(client, arguments).await,
        Command::Delete(arguments) => change::delete(client, arguments).await,
        Command::List(arguments) => list::run(client, arguments).await,
    }
}

fn call_failed(status: tonic::Status) -> StartError {
    match (status.code(), std::error::Error::source(&status)) {
        (tonic::Code::Unimplemented, _) => {
            StartError::new("--server has no StateService: is it an --admin-listen?")
        }
        (_, Some(cause)) => StartError::new(with_causes(cause)),
        (_, None) => StartError::new(status.message()),
    }
}

fn print(text: &str) -> Result<(), StartError> {
    use std::io::Write;
    let mut output = std::io::stdout().lock();
    match output.write_all(text.as_bytes()).and_then(|()| output.flush()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(StartError::about("cannot write the output", error))
        }
        _ => Ok(()),
    }
}

fn say(message: impl std::fmt::Display) {
    use std::io::Write;
    _ = writeln!(std::io::stderr(), "admitd: {}", crate::object::visible(message));
}
