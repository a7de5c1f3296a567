//! Which authorizer answers: the cluster's, or RBAC over the state.

use std::sync::Arc;

use super::authorizer::Authorizer;
use super::rbac::Rbac;
use super::reviews::AccessReviews;
use crate::state::State;
use crate::state::cluster::Cluster;

/// Who answers plugins' questions about permissions where there is a cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Authorization {
    AccessReviews,
    /// The evaluator over RBAC objects, which are then part of the state.
    Objects,
}

/// Clones share one memory of the cluster's answers.
#[derive(Clone)]
pub(crate) struct AuthorizerSource(Option<Arc<AccessReviews>>);

impl AuthorizerSource {
    pub(crate) fn new(cluster: Option<Arc<Cluster>>, authorization: Authorization) -> Self {
        let asked = cluster.filter(|_| authorization == Authorization::AccessReviews);
        Self(asked.map(|cluster| AccessReviews::new(cluster).into()))
    }

    /// Asking for the authorizer is what makes the state load what it reads.
    pub(crate) fn authorizer(&self, state: &State) -> Arc<dyn Authorizer> {
        match &self.0 {
            Some(reviews) => reviews.clone(),
            None => Arc::new(Rbac::new(state)),
        }
    }
}
