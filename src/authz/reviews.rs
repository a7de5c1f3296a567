//! The cluster's own authorizer, asked through SubjectAccessReview.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use lru::LruCache;
use tokio::time::Instant;

use super::authorizer::{Answer, Authorizer, Question};
use crate::object::{Value, document};
use crate::state::cluster::Cluster;
use crate::state::{Kind, Store};

static REVIEW: Kind = Kind::new("authorization.k8s.io", "v1", "SubjectAccessReview", "subjectaccessreviews");
/// A "no" is forgotten sooner, since whoever has just been granted a right is about to use it.
const REMEMBER_YES: Duration = Duration::from_secs(5);
const REMEMBER_NO: Duration = Duration::from_secs(1);
const MAX_ANSWERS: NonZeroUsize = NonZeroUsize::new(4096).unwrap();
const MAX_REMEMBERED_BYTES: usize = 8 << 10;

pub(super) struct AccessReviews {
    cluster: Arc<Cluster>,
    /// Each with the time at which it expires.
    answers: Mutex<LruCache<Question, (Answer, Instant)>>,
}

impl AccessReviews {
    pub(super) fn new(cluster: Arc<Cluster>) -> Self {
        Self { cluster, answers: Mutex::new(LruCache::new(MAX_ANSWERS)) }
    }

    fn answers(&self) -> MutexGuard<'_, LruCache<Question, (Answer, Instant)>> {
        self.answers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[async_trait]
impl Authorizer for AccessReviews {
    async fn authorize(&self, _: &Store, question: &Question) -> Answer {
        // The API refuses a review about nobody.
        if question.user.username.is_empty() && question.user.groups.is_empty() {
            return Answer::default();
        }
        let asked = Instant::now();
        if let Some((answer, _)) = self.answers().get(question).filter(|(_, expires)| asked < *expires) {
            return answer.clone();
        }
        let review = review(question).to_json();
        let size = review.len();
        let reply = self.cluster.review(&REVIEW, review).await.map_err(|error| error.to_string());
        let answer = reply.and_then(|reply| read_answer(&reply["status"]));
        let answer = answer.unwrap_or_else(|error| Answer { error: Some(error), ..Answer::default() });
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

fn read_answer(status: &Value) -> Result<Answer, String> {
    let unreadable = || format!("cannot create {}: the reply has no status.allowed", REVIEW.qualified());
    Ok(Answer {
        allowed: status["allowed"].as_bool().ok_or_else(unreadable)?,
        reason: status["reason"].text().to_owned(),
        error: status["evaluationError"].as_str().filter(|error| !error.is_empty()).map(str::to_owned),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::UserInfo;
    use crate::state::cluster::tests::mock::Mock;

    #[tokio::test]
    async fn answers_about_permissions_are_remembered_for_a_while_and_failures_never() {
        let mock = Mock::start().await;
        let authorizer = AccessReviews::new(mock.cluster());
        let store = Store::default();
        let ask = async |username: &str| {
            let user = UserInfo { username: username.into(), ..UserInfo::default() };
            let question = Question { user, verb: "get".into(), path: "/x".into(), ..Question::default() };
            authorizer.authorize(&store, &question).await
        };
        mock.server().refusal = Some(("POST", 403));
        let failed = ask("root").await;
        assert!(!failed.allowed);
        assert_eq!(
            failed.error.unwrap(),
            "admitd needs permission to create subjectaccessreviews.authorization.k8s.io: mock 403"
        );

        mock.server().refusal = None;
        assert!(!ask("guest").await.allowed);
        assert!(ask("root").await.allowed && ask("root").await.allowed);
        assert_eq!(mock.count("POST"), 3);
        assert_eq!(
            mock.server().reviews[0]["nonResourceAttributes"],
            document!({"verb": "get", "path": "/x"})
        );

        tokio::time::pause();
        tokio::time::advance(Duration::from_secs(6)).await;
        tokio::time::resume();
        assert!(ask("root").await.allowed);
        assert_eq!(mock.count("POST"), 4);
    }
}
