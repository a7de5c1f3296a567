//! Unix sockets, TLS, client certificates and reflection.

mod connections;
mod ext_proc;
mod grpc_protocol;

use std::fs;

use tonic::transport::{Certificate, ClientTlsConfig, Endpoint, Identity};

use crate::support::{Client, Credentials, Launch, Server, create, eventually, pod, proto};

impl Credentials {
    fn serve(&self) -> Launch {
        let launch = Launch::new().file("tls.crt", &self.certificate).file("tls.key", &self.key);
        launch.flag("--tls-cert-file=tls.crt").flag("--tls-private-key-file=tls.key")
    }
}

async fn answers(server: &Server, trusting: &Credentials, showing: Option<&Credentials>) -> bool {
    let mut tls = ClientTlsConfig::new().ca_certificate(Certificate::from_pem(&trusting.authority));
    if let Some(own) = showing {
        tls = tls.identity(Identity::from_pem(&own.certificate, &own.key));
    }
    let endpoint = Endpoint::from_shared(format!("https://{}", server.address("--listen"))).unwrap();
    let mut client = Client::new(endpoint.tls_config(tls).unwrap().connect_lazy());
    client
        .review(proto::ReviewRequest { attributes: Some(create(&pod("default"))), reply: None })
        .await
        .is_ok()
}

#[tokio::test]
async fn tls_serves_a_rotated_certificate_and_survives_half_a_rotation() {
    let (old, new) = (Credentials::new(), Credentials::new());
    let server = old.serve().start().await;
    assert!(answers(&server, &old, None).await && !answers(&server, &new, None).await);
    assert!(server.try_review(create(&pod("default")), Default::default()).await.is_err(), "no plain text");

    fs::write(server.path("tls.crt"), &new.certificate).unwrap();
    server.wait_for_log("certificates not reloaded").await;
    assert!(answers(&server, &old, None).await);
    fs::write(server.path("tls.key"), &new.key).unwrap();
    eventually("the new certificate", async || answers(&server, &new, None).await).await;
}

#[tokio::test]
async fn a_client_ca_admits_only_its_own_clients() {
    let (own, clients) = (Credentials::new(), Credentials::new());
    let server = own.serve().file("ca.crt", &clients.authority).flag("--client-ca-file=ca.crt").start().await;
    assert!(answers(&server, &own, Some(&clients)).await);
    assert!(!answers(&server, &own, Some(&own)).await);
    assert!(!answers(&server, &own, None).await);
}

#[tokio::test]
async fn a_unix_socket_replaces_an_abandoned_one_but_not_one_in_use() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("admitd.sock");
    let launch = || Launch::new().flag(format!("--listen=unix:{}", path.display()));
    drop(launch().start().await);
    assert!(path.exists());

    let mut server = launch().start().await;
    assert!(launch().refusal().await.contains("Address already in use"));
    assert!(server.review(create(&pod("default"))).await.allowed);
    server.terminate();
    assert!(server.exit().await.success() && !path.exists());
}

#[tokio::test]
async fn both_versions_of_reflection_list_the_services() {
    let server = Launch::new().start().await;
    macro_rules! services {
        ($version:ident) => {{
            use tonic_reflection::pb::$version::*;
            let message_request =
                Some(server_reflection_request::MessageRequest::ListServices(String::new()));
            let requests =
                tokio_stream::iter([ServerReflectionRequest { host: String::new(), message_request }]);
            let mut client = server_reflection_client::ServerReflectionClient::new(server.channel());
            format!(
                "{:?}",
                client.server_reflection_info(requests).await.unwrap().into_inner().message().await
            )
        }};
    }
    for listed in [services!(v1), services!(v1alpha)] {
        assert!(
            listed.contains("admitd.v1.AdmissionService") && listed.contains("grpc.health.v1.Health"),
            "{listed}"
        );
    }
}
