//! Both versions of gRPC's reflection service. They are built for the first caller, since most servers have none.

use std::sync::{Arc, LazyLock};

use axum::Router;
use axum::body::Body;
use http::Request;
use tonic::Status;
use tonic::codec::CompressionEncoding::Gzip;
use tonic::service::Routes;
use tonic_reflection::server::{Builder, Error};
use tower::{ServiceExt, service_fn};

use crate::server::limits::ORDINARY_BYTES;

/// `descriptors` are those of the listener's own services, without the health service.
pub(in crate::server) fn add_routes(router: &mut Router, descriptors: &'static [u8]) {
    let built = Arc::new(LazyLock::new(move || build(descriptors).map_err(|error| error.to_string())));
    let service = service_fn(move |request: Request<Body>| {
        let routes = Result::clone(&built);
        async move {
            match routes {
                Ok(routes) => routes.oneshot(request).await,
                Err(cause) => Ok(Status::internal(cause).into_http()),
            }
        }
    });
    for version in ["v1", "v1alpha"] {
        let path = format!("/grpc.reflection.{version}.ServerReflection/{{*method}}");
        *router = std::mem::take(router).route_service(&path, service.clone());
    }
}

fn build(descriptors: &'static [u8]) -> Result<Routes, Error> {
    let builder = || {
        Builder::configure()
            .register_encoded_file_descriptor_set(descriptors)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let v1 = builder().build_v1()?.accept_compressed(Gzip).max_decoding_message_size(ORDINARY_BYTES);
    let v1alpha =
        builder().build_v1alpha()?.accept_compressed(Gzip).max_decoding_message_size(ORDINARY_BYTES);
    Ok(Routes::new(v1).add_service(v1alpha))
}
