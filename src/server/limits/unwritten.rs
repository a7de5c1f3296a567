//! Answers that their client has yet to read. They still take memory, so they keep their call's permit, and their
//! connection is closed if they wait for too long.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::body::Body;
use bytes::Bytes;
use http_body_util::BodyExt;
use slab::Slab;
use tokio::time::Instant;

use super::Permit;
use crate::admission::Share;

/// When each of one connection's unwritten frames became ready.
#[derive(Clone, Default)]
pub(crate) struct UnwrittenAnswers(Arc<Mutex<Slab<Instant>>>);

impl UnwrittenAnswers {
    pub(crate) fn oldest(&self) -> Option<Instant> {
        self.times().iter().map(|(_, ready_at)| *ready_at).min()
    }

    pub(super) fn track(self, body: Body, permit: Arc<Permit>) -> Body {
        if hyper::body::Body::is_end_stream(&body) {
            return body;
        }
        Body::new(body.map_frame(move |frame| {
            // A stream that is only relayed goes at the pace of whoever reads it at the far end.
            if permit.is_released() {
                return frame;
            }
            frame.map_data(|data| {
                let key = self.times().insert(Instant::now());
                Bytes::from_owner(UnwrittenFrame {
                    _share: Share::overdraw(permit.limits.held, data.len()),
                    data,
                    answers: self.clone(),
                    key,
                    _permit: permit.clone(),
                })
            })
        }))
    }

    fn times(&self) -> MutexGuard<'_, Slab<Instant>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// hyper drops it once the socket has taken its last byte.
struct UnwrittenFrame {
    data: Bytes,
    answers: UnwrittenAnswers,
    key: usize,
    _permit: Arc<Permit>,
    _share: Share,
}

impl AsRef<[u8]> for UnwrittenFrame {
    fn as_ref(&self) -> &[u8] {
        &self.data
    }
}

impl Drop for UnwrittenFrame {
    fn drop(&mut self) {
        self.answers.times().try_remove(self.key);
    }
}
