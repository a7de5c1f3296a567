//! The flags that say where the store is.

use std::path::PathBuf;

use http::uri::Authority;

/// Where pushed state is kept.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Store")]
pub(crate) struct StoreOptions {
    /// Keep what StateService is given in this file, for one process, or in etcd, for replicas. Several of etcd's
    /// members may be named, with commas
    #[arg(long, value_name = "FILE|etcd://HOST:PORT/PREFIX")]
    store: Option<String>,

    #[command(flatten)]
    credentials: EtcdCredentials,
}

#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
pub(super) struct EtcdCredentials {
    /// Speak TLS to etcd, and trust these authorities
    #[arg(long, value_name = "FILE")]
    pub(super) etcd_cafile: Option<PathBuf>,

    /// The certificate to show to etcd, as PEM
    #[arg(long, value_name = "FILE", requires_all = ["etcd_cafile", "etcd_keyfile"])]
    pub(super) etcd_certfile: Option<PathBuf>,

    /// The private key of --etcd-certfile, as PEM
    #[arg(long, value_name = "FILE", requires = "etcd_certfile")]
    pub(super) etcd_keyfile: Option<PathBuf>,

    /// The user to sign in to etcd as
    #[arg(long, value_name = "NAME", requires = "etcd_password_file")]
    pub(super) etcd_user: Option<String>,

    /// The file that holds that user's password
    #[arg(long, value_name = "FILE", requires = "etcd_user")]
    pub(super) etcd_password_file: Option<PathBuf>,
}

pub(super) enum Location {
    File(PathBuf),
    Etcd(EtcdCluster),
}

pub(super) struct EtcdCluster {
    pub(super) members: Vec<Authority>,
    /// It begins and ends with a slash.
    pub(super) prefix: String,
    pub(super) credentials: EtcdCredentials,
}

impl StoreOptions {
    /// The flag for a message, with its value unless that may hold a password.
    pub(crate) fn label(&self) -> String {
        let value = self.store.as_deref().filter(|store| !store.contains('@'));
        format!("--store {}", value.unwrap_or_default()).trim_end().into()
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        self.location().map(drop)
    }

    pub(super) fn location(&self) -> Result<Option<Location>, String> {
        match self.store.as_deref().map(|store| store.split_once("://").ok_or(store)) {
            Some(Ok(("etcd", address))) => self.etcd(address).map(Location::Etcd).map(Some),
            Some(Ok(_) | Err("")) => Err("expected a file or etcd://HOST:PORT/PREFIX".into()),
            _ if self.credentials != EtcdCredentials::default() => {
                Err("the --etcd flags need etcd://HOST:PORT/PREFIX".into())
            }
            Some(Err(path)) => Ok(Some(Location::File(path.into()))),
            None => Ok(None),
        }
    }

    fn etcd(&self, address: &str) -> Result<EtcdCluster, String> {
        if address.contains('@') {
            return Err("give credentials with --etcd-user and --etcd-password-file".into());
        }
        let (members, prefix) = address.split_once('/').unwrap_or((address, ""));
        let member = |text: &str| text.parse::<Authority>().ok().filter(|it| it.port_u16().is_some());
        match (members.split(',').map(member).collect(), prefix.trim_matches('/')) {
            (None, _) => Err("expected HOST:PORT after etcd://".into()),
            (_, "") => Err("expected a prefix for the keys, as in etcd://HOST:PORT/admitd".into()),
            (Some(members), prefix) => Ok(EtcdCluster {
                members,
                prefix: format!("/{prefix}/"),
                credentials: self.credentials.clone(),
            }),
        }
    }
}
