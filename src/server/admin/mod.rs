//! `--admin-listen`: admitd.v1.StateService, with health and reflection.

mod list;
mod service;

use axum::Router;
use tonic::codec::CompressionEncoding::Gzip;
use tonic::service::Routes;
use tonic_health::pb::health_server::HealthServer;

use self::service::Admin;
use super::grpc::proto::state_service_server::{SERVICE_NAME, StateServiceServer};
use super::grpc::{MAX_MESSAGE_BYTES, reflection};
use super::limits::ORDINARY_BYTES;
use super::probes::Probes;
use crate::engine::Assembly;

const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/state_descriptors.bin"));

pub(super) fn routes(assembly: &Assembly, probes: &Probes) -> Router {
    let state = StateServiceServer::new(Admin { shared: assembly.shared.clone() })
        .accept_compressed(Gzip)
        .max_decoding_message_size(MAX_MESSAGE_BYTES);
    let health = HealthServer::new(probes.grpc(vec![SERVICE_NAME])).max_decoding_message_size(ORDINARY_BYTES);
    let mut routes = Routes::new(state).add_service(health);
    reflection::add_routes(routes.axum_router_mut(), DESCRIPTORS);
    routes.prepare().into_axum_router()
}
