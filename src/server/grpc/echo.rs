//! The RPC that benchmarks take as the transport's floor.

use tonic::{Request, Response, Status};

use super::generated::echo::v1::echo_service_server::EchoService;
use super::generated::echo::v1::{EchoRequest, EchoResponse};

pub(super) struct Echo;

#[tonic::async_trait]
impl EchoService for Echo {
    async fn echo(&self, call: Request<EchoRequest>) -> Result<Response<EchoResponse>, Status> {
        Ok(Response::new(EchoResponse { attributes: call.into_inner().attributes }))
    }
}
