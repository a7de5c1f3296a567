//! Token buckets by key. The least recently used is forgotten, and so starts full again.

use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroUsize;
use std::sync::{Mutex, PoisonError};

use lru::LruCache;
use tokio::time::Instant;

pub(super) struct Buckets {
    per_second: f64,
    burst: f64,
    /// A key is a user's text of any length, so only its hash is kept.
    hasher: RandomState,
    buckets: Mutex<LruCache<u64, Bucket>>,
}

struct Bucket {
    tokens: f64,
    counted: Instant,
}

impl Buckets {
    pub(super) fn new(per_second: f64, burst: f64, capacity: NonZeroUsize) -> Self {
        Self {
            per_second,
            burst,
            hasher: RandomState::new(),
            buckets: Mutex::new(LruCache::sparse(capacity)),
        }
    }

    /// Takes a token, if there is one.
    pub(super) fn take(&self, key: &str) -> bool {
        let key = self.hasher.hash_one(key);
        let mut buckets = self.buckets.lock().unwrap_or_else(PoisonError::into_inner);
        let now = Instant::now();
        let bucket = buckets.get_or_insert_mut(key, || Bucket { tokens: self.burst, counted: now });
        let tokens = self.burst.min(bucket.tokens + (now - bucket.counted).as_secs_f64() * self.per_second);
        let has_one = tokens >= 1.0;
        if has_one {
            *bucket = Bucket { tokens: tokens - 1.0, counted: now };
        }
        has_one
    }
}
