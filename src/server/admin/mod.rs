//! `--admin-listen`: admitd.v1.StateService, with health and reflection.

mod list;
mod service;

use axum::Router;
use tonic::codec::CompressionEncoding::Gzip;
use tonic::service::Routes;
use tonic_health::pb::health_server::HealthServer;

use self::service::Admin;
use super::grpc::MAX_MESSAGE_BYTES;
use super::grpc::proto::state_service_server::{SERVICE_NAME, StateServiceServer};
use super::limits::ORDINARY_BYTES;
use super::probes::Probes;
use crate::engine::{Assembly, StartError};

const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/state_descriptors.bin"));

pub(super) fn routes(assembly: &Assembly, probes: &Probes) -> Result<Router, StartError> {
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let state = StateServiceServer::new(Admin { shared: assembly.shared.clone() })
        .accept_compressed(Gzip)
        .max_decoding_message_size(MAX_MESSAGE_BYTES);
    let health = HealthServer::new(probes.grpc(vec![SERVICE_NAME])).max_decoding_message_size(ORDINARY_BYTES);
    let v1 = reflection().build_v1().map_err(StartError::new)?.max_decoding_message_size(ORDINARY_BYTES);
    let v1alpha =
        reflection().build_v1alpha().map_err(StartError::new)?.max_decoding_message_size(ORDINARY_BYTES);
    Ok(Routes::new(state)
        .add_service(health)
        .add_service(v1)
        .add_service(v1alpha)
        .prepare()
        .into_axum_router())
}
