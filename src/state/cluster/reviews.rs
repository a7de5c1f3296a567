//! The cluster's own authorizer, asked through SubjectAccessReview.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use http::Method;
use lru::LruCache;
use tokio::time::Instant;

use super::calls::Calls;
use super::connection::collection_path;
use super::failure::Failure;
use super::flights::Flights;
use crate::authz::{Answer, Authorizer, Question};
use crate::object::{Value, document};
use crate::state::{Kind, Store};

const REVIEW: Kind = Kind::new("authorization.k8s.io", "v1", "SubjectAccessReview", "subjectaccessreviews");
/// A "no" is forgotten sooner, since whoever has just been granted a right is about to use it.
const REMEMBER_YES: Duration = Duration::from_secs(5);
const REMEMBER_NO: Duration = Duration::from_secs(1);
const MAX_ANSWERS: NonZeroUsize = NonZeroUsize::new(4096).unwrap();
const MAX_REMEMBERED_BYTES: usize = 8 << 10;

pub(super) struct Reviews {
    calls: Arc<Calls>,
    flights: Flights<String, Answer>,
    /// Each with the time at which it expires.
    answers: Mutex<LruCache<Question, (Answer, Instant)>>,
}

impl Reviews {
    pub(super) fn new(calls: Arc<Calls>) -> Self {
        Self { calls, flights: Flights::new(), answers: Mutex::new(LruCache::new(MAX_ANSWERS)) }
    }

    fn answers(&self) -> MutexGuard<'_, LruCache<Question, (Answer, Instant)>> {
        self.answers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[async_trait]
impl Authorizer for Reviews {
    async fn authorize(&self, _: &Store, question: &Question) -> Answer {
        // The API refuses a review about nobody.
        if question.user.username.is_empty() && question.user.groups.is_empty() {
            return Answer::default();
        }
        let asked = Instant::now();
        if let Some((answer, _)) = self.answers().get(question).filter(|(_, expires)| asked < *expires) {
            return answer.clone();
        }
        let (calls, review) = (self.calls.clone(), review(question).to_json());
        let size = review.len();
        let answer = self.flights.share(review.clone(), async move {
            let path = collection_path(&REVIEW, "");
            read_answer(
                &calls.make("create", &REVIEW, calls.connection.send(Method::POST, &path, review)).await?,
            )
        });
        let answer = answer.await.unwrap_or_else(|failure| Answer {
            error: Some(failure.explain("create", &REVIEW.qualified())),
            ..Answer::default()
        });
        if answer.error.is_none() && size + answer.reason.len() <= MAX_REMEMBERED_BYTES {
            let expires = asked + if answer.allowed { REMEMBER_YES } else { REMEMBER_NO };
            self.answers().put(question.clone(), (answer.clone(), expires));
        }
        answer
    }
}

fn review(question: &Question) -> Value {
    let user = &question.user;
    let mut spec =
        document!({"user": user.username, "uid": user.uid, "groups": user.groups, "extra": user.extra});
    if question.path.is_empty() {
        let mut attributes = document!({
            "verb": question.verb, "group": question.group, "version": question.version,
            "resource": question.resource, "subresource": question.subresource,
            "namespace": question.namespace, "name": question.name,
        });
        let selectors =
            [("fieldSelector", &question.field_selector), ("labelSelector", &question.label_selector)];
        for (field, selector) in selectors.into_iter().filter(|(_, selector)| !selector.is_empty()) {
            attributes[field]["rawSelector"] = selector.clone().into();
        }
        spec["resourceAttributes"] = attributes;
    } else {
        spec["nonResourceAttributes"] = document!({"verb": question.verb, "path": question.path});
    }
    document!({"apiVersion": "authorization.k8s.io/v1", "kind": "SubjectAccessReview", "spec": spec})
}

fn read_answer(reply: &str) -> Result<Answer, Failure> {
    let reply = Value::parse(reply).map_err(|error| Failure::Malformed(error.to_string()))?;
    let status = &reply["status"];
    Ok(Answer {
        allowed: status["allowed"].as_bool().ok_or(Failure::Malformed("status.allowed is missing".into()))?,
        reason: status["reason"].text().to_owned(),
        error: status["evaluationError"].as_str().filter(|error| !error.is_empty()).map(str::to_owned),
    })
}
