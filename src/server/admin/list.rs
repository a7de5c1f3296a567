//! One page of StateService.List.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use tonic::Status;

use crate::object::Value;
use crate::object::secret::{is_secret, public_part};
use crate::plugins::Dependencies;
use crate::server::grpc::proto;
use crate::state::database::Ledger;
use crate::state::listing::{self, Filter, Listed, Position};
use crate::state::{Draft, Stored};

const DEFAULT_PAGE: usize = 500;
const MAX_PAGE: usize = 10_000;
/// Clients take 4 MiB unless they are told otherwise.
const MAX_PAGE_BYTES: usize = 3 << 20;

pub(super) fn page(
    shared: &Dependencies,
    request: proto::ListRequest,
) -> Result<proto::ListResponse, Status> {
    let proto::ListRequest { kind, namespace, name, store_only, page_size, page_token } = request;
    let filter = Filter { kind, namespace, name, store_only };
    let after =
        position(&page_token).ok_or_else(|| Status::invalid_argument("page_token: no page gave this"))?;
    let size = if page_size == 0 { DEFAULT_PAGE } else { MAX_PAGE.min(page_size as usize) };
    // One more tells whether there is a next page.
    let read = || (listing::page(&shared.state.store(), &filter, &after, size + 1), shared.state.revision());
    let (found, revision) =
        shared.database.as_ref().map_or_else(read, |database| database.between_applies(read));

    let mut page = proto::ListResponse { revision: revision.unwrap_or_default(), ..Default::default() };
    let mut bytes = 0;
    let mut last = None;
    for Listed { position, object, is_hidden } in found {
        let json = shown(shared, &object).to_json();
        let origin = object.origin().to_string();
        bytes += json.len() + origin.len();
        if let Some(last) = last.filter(|_| page.items.len() == size || bytes > MAX_PAGE_BYTES) {
            page.next_page_token =
                BASE64_URL_SAFE_NO_PAD.encode(serde_json::to_vec(&last).unwrap_or_default());
            break;
        }
        page.items.push(proto::ListedObject { object: json, origin, hidden: is_hidden });
        last = Some(position);
    }
    Ok(page)
}

fn position(token: &str) -> Option<Position> {
    if token.is_empty() {
        return Some(Position::default());
    }
    serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(token).ok()?).ok()
}

fn shown(shared: &Dependencies, stored: &Stored) -> Value {
    if is_secret(stored) {
        return public_part(stored);
    }
    let mut object = Value::clone(stored);
    if let Some(ledger) = shared.ledger().filter(|_| Draft::is_quota(stored) && Ledger::counts(stored)) {
        object["status"]["used"] = Value::Map(ledger.used(stored).into_iter().collect());
    }
    object
}
