//! StateService's RPCs.

use std::sync::Arc;

use prost::Message;
use tonic::{Code, Request, Response, Status};

use super::list;
use crate::plugins::Dependencies;
use crate::server::grpc::proto::state_service_server::StateService;
use crate::server::grpc::{abridge, is_compressed, proto};
use crate::server::limits::Permit;
use crate::state::database::{Applied, Batch, Database, Ledger, LedgerError, StoreError};

pub(super) struct Admin {
    pub(super) shared: Dependencies,
}

impl Admin {
    /// The call's message, once there is room for it and the state has loaded.
    fn accept<T: Message>(&self, call: Request<T>) -> Result<T, Status> {
        // The limits have seen only the compressed bytes.
        if let Some(permit) =
            Permit::of(call.extensions()).filter(|_| is_compressed(call.metadata().as_ref()))
        {
            permit.make_room(call.get_ref().encoded_len())?;
        }
        if !self.shared.state.is_ready() {
            return Err(Status::unavailable("the state is not yet loaded"));
        }
        Ok(call.into_inner())
    }

    fn database(&self) -> Result<&Arc<Database>, Status> {
        self.shared.database.as_ref().ok_or_else(|| Status::failed_precondition("this server has no --store"))
    }

    fn ledger(&self) -> Result<&Arc<Ledger>, Status> {
        let missing = || Status::failed_precondition("this server has no --store with --charge-quota");
        self.shared.ledger().ok_or_else(missing)
    }
}

#[tonic::async_trait]
impl StateService for Admin {
    async fn apply(
        &self,
        call: Request<proto::ApplyRequest>,
    ) -> tonic::Result<Response<proto::ApplyResponse>> {
        let proto::ApplyRequest { objects, delete, dry_run } = self.accept(call)?;
        let (applied, deleted) = (objects.len(), delete.len());
        let Applied { revision, warnings } =
            self.database()?.apply(Batch { objects, delete }, dry_run).await?;
        tracing::debug!(applied, deleted, dry_run, revision, "applied a batch");
        Ok(Response::new(proto::ApplyResponse { revision, warnings }))
    }

    async fn list(&self, call: Request<proto::ListRequest>) -> tonic::Result<Response<proto::ListResponse>> {
        let request = self.accept(call)?;
        let shared = self.shared.clone();
        let page = tokio::task::spawn_blocking(move || list::page(&shared, request)).await;
        page.map_err(|error| Status::internal(error.to_string()))?.map(Response::new)
    }

    async fn undo(&self, call: Request<proto::UndoRequest>) -> tonic::Result<Response<proto::UndoResponse>> {
        let request = self.accept(call)?;
        self.ledger()?.undo(&request.receipt).await?;
        Ok(Response::new(proto::UndoResponse {}))
    }

    async fn recount(
        &self,
        call: Request<proto::RecountRequest>,
    ) -> tonic::Result<Response<proto::RecountResponse>> {
        let proto::RecountRequest { namespace, objects } = self.accept(call)?;
        let ledger = self.ledger()?;
        self.database()?.catch_up().await?;
        ledger.recount(namespace.into(), objects).await?;
        Ok(Response::new(proto::RecountResponse {}))
    }
}

impl From<StoreError> for Status {
    fn from(error: StoreError) -> Self {
        let (code, message) = match error {
            StoreError::Invalid(cause) => (Code::InvalidArgument, cause),
            StoreError::TooLarge(cause) => (Code::ResourceExhausted, cause),
            StoreError::Unusable(cause) | StoreError::Unavailable(cause) => {
                (Code::Unavailable, format!("the store failed: {cause}"))
            }
        };
        Self::new(code, abridge(message))
    }
}

impl From<LedgerError> for Status {
    fn from(error: LedgerError) -> Self {
        match error {
            LedgerError::Exceeded(cause) => Self::failed_precondition(abridge(cause)),
            LedgerError::Store(error) => error.into(),
        }
    }
}
