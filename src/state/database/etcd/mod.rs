//! The store in etcd, which replicas share.

mod follow;
mod session;

#[allow(clippy::all, clippy::allow_attributes_without_reason, dead_code, reason = "generated")]
mod wire {
    tonic::include_proto!("etcdserverpb");
}

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use self::session::Sessions;
use self::wire::request_op::Request as Operation;
use self::wire::{Compare, DeleteRangeRequest, PutRequest, RangeRequest, RequestOp, TxnRequest, TxnResponse};
use super::backend::{Backend, Commit, Guard, Record, StoreError, Transaction, Write, blocking};
use super::keys;
use super::mirror::{Changes, Mirror};
use super::options::EtcdCluster;

/// How long the start waits for etcd to come up.
const START_WAIT: Duration = Duration::from_secs(15);
const RETRY: Duration = Duration::from_millis(500);
const CALL_TIMEOUT: Duration = Duration::from_secs(5);
const PAGE_TIMEOUT: Duration = Duration::from_secs(60);
const PAGE: u64 = 5000;
/// etcd allows 128 operations along any path through nested transactions. So 64 groups of 64 fit.
const GROUP: usize = 64;
const COMPARE_REVISION: i32 = 2;
const COMPARE_VALUE: i32 = 3;

pub(super) struct Etcd {
    prefix: String,
    sessions: Sessions,
    mirror: Arc<Mirror>,
}

impl Etcd {
    pub(super) fn new(cluster: EtcdCluster, mirror: Arc<Mirror>) -> Self {
        Self { prefix: cluster.prefix.clone(), sessions: Sessions::new(cluster), mirror }
    }

    fn key(&self, key: &str) -> Vec<u8> {
        format!("{}{key}", self.prefix).into()
    }

    fn without_prefix(&self, key: &[u8]) -> String {
        String::from_utf8_lossy(key.strip_prefix(self.prefix.as_bytes()).unwrap_or(key)).into()
    }

    async fn transact(&self, request: TxnRequest) -> Result<TxnResponse, StoreError> {
        self.sessions
            .call(CALL_TIMEOUT, request, |mut kv, request| async move { kv.txn(request).await })
            .await
    }

    /// Every mirrored record, and the revision at which they were read.
    async fn list(&self) -> Result<(Changes, u64), StoreError> {
        let range_end = self.key(&keys::end_of(keys::MIRRORED));
        let mut request = RangeRequest { key: self.key(keys::MIRRORED), range_end, limit: PAGE, revision: 0 };
        let mut records = Changes::new();
        loop {
            let range =
                |mut kv: wire::kv_client::KvClient<_>, request| async move { kv.range(request).await };
            let page = self.sessions.call(PAGE_TIMEOUT, request.clone(), range).await?;
            if request.revision == 0 {
                request.revision = page.header.unwrap_or_default().revision;
            }
            if let Some(last) = page.kvs.last() {
                request.key = [last.key.as_slice(), b"\0"].concat();
            }
            records.extend(
                page.kvs.into_iter().map(|found| (self.without_prefix(&found.key), Some(found.into()))),
            );
            if !page.more {
                return Ok((records, request.revision));
            }
        }
    }

    /// Fills the mirror, and returns the revision to watch from.
    async fn load(&self, may_set_up: bool) -> Result<u64, StoreError> {
        let (mut records, mut revision) = self.list().await?;
        if records.is_empty() && may_set_up {
            let guard = Guard { key: keys::FORMAT.into(), revision: 0 };
            self.transact(self.guarded(Some(&guard), &[keys::write_format()])).await?;
            (records, revision) = self.list().await?;
        }
        let mirror = self.mirror.clone();
        blocking(move || mirror.replace(records)).await?;
        Ok(revision)
    }

    fn guarded(&self, guard: Option<&Guard>, writes: &[Write]) -> TxnRequest {
        let compare = guard.map(|Guard { key, revision }| Compare {
            target: COMPARE_REVISION,
            key: self.key(key),
            mod_revision: Some(*revision),
            value: None,
        });
        let operations = writes.iter().map(|write| match write {
            Write::Put { key, value } => {
                Operation::Put(PutRequest { key: self.key(key), value: value.clone() })
            }
            Write::Delete { key } => {
                Operation::DeleteRange(DeleteRangeRequest { key: self.key(key), range_end: Vec::new() })
            }
            Write::DeleteFolder { folder } => Operation::DeleteRange(DeleteRangeRequest {
                key: self.key(folder),
                range_end: self.key(&keys::end_of(folder)),
            }),
        });
        transaction(compare, operations)
    }
}

fn transaction(compare: Option<Compare>, operations: impl IntoIterator<Item = Operation>) -> TxnRequest {
    let success = operations.into_iter().map(|operation| RequestOp { request: Some(operation) }).collect();
    TxnRequest { compare: compare.into_iter().collect(), success }
}

impl From<wire::KeyValue> for Record {
    fn from(found: wire::KeyValue) -> Self {
        Self { value: found.value, revision: found.mod_revision }
    }
}

#[async_trait]
impl Backend for Etcd {
    async fn open(self: Arc<Self>, stop: CancellationToken) -> Result<(), StoreError> {
        let give_up = Instant::now() + START_WAIT;
        let revision = loop {
            match self.load(true).await {
                Err(StoreError::Unavailable(_)) if Instant::now() < give_up => {
                    tokio::time::sleep(RETRY).await
                }
                outcome => break outcome?,
            }
        };
        tokio::spawn(stop.run_until_cancelled_owned(self.follow(revision)));
        Ok(())
    }

    async fn read(&self, keys: Vec<String>) -> Result<Vec<Option<Record>>, StoreError> {
        let ranges = keys.iter().map(|key| RangeRequest { key: self.key(key), ..RangeRequest::default() });
        let answer = self.transact(transaction(None, ranges.map(Operation::Range))).await?;
        if answer.responses.len() != keys.len() {
            return Err(StoreError::unavailable("etcd did not answer for every key"));
        }
        Ok(answer.responses.into_iter().map(|response| Some(response.range?.kvs.pop()?.into())).collect())
    }

    async fn commit(&self, transactions: Vec<Transaction>) -> Result<Commit, StoreError> {
        let mut groups = Vec::new();
        let mut first_groups = Vec::new();
        for Transaction { guard, writes } in &transactions {
            first_groups.push(groups.len());
            match guard {
                Some(guard) => groups.push(self.guarded(Some(guard), writes)),
                None => groups.extend(writes.chunks(GROUP).map(|writes| self.guarded(None, writes))),
            }
        }
        let same_format = Compare {
            target: COMPARE_VALUE,
            key: self.key(keys::FORMAT),
            mod_revision: None,
            value: Some(keys::VERSION.into()),
        };
        let answer =
            self.transact(transaction(Some(same_format), groups.into_iter().map(Operation::Txn))).await?;
        if !answer.succeeded {
            return Err(StoreError::Unusable("the store's format version has changed, or is gone".into()));
        }
        let has_succeeded = |group: usize| answer.responses.get(group)?.txn.as_ref().map(|it| it.succeeded);
        let succeeded = first_groups.into_iter().map(has_succeeded).collect::<Option<_>>();
        Ok(Commit {
            revision: answer.header.unwrap_or_default().revision,
            succeeded: succeeded
                .ok_or_else(|| StoreError::unavailable("etcd did not answer for every write"))?,
        })
    }
}
