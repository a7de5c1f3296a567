//! Answers authorization questions from the state's roles and bindings, as `--authorization-mode=RBAC` does.

mod bindings;
mod bootstrap;
mod roles;
mod rule;
#[cfg(test)]
mod tests;

use async_trait::async_trait;

use self::bindings::Bindings;
use self::roles::{Roles, Selectors};
use super::{Answer, Authorizer, Question};
use crate::api::Behaviour;
use crate::object::aggregate;
use crate::state::{Derived, Kind, State, Store};

const GROUP: &str = "rbac.authorization.k8s.io";
const ROLE: Kind = Kind::new(GROUP, "v1", "Role", "roles");
const CLUSTER_ROLE: Kind = Kind::new(GROUP, "v1", "ClusterRole", "clusterroles");
const ROLE_BINDING: Kind = Kind::new(GROUP, "v1", "RoleBinding", "rolebindings");
const CLUSTER_ROLE_BINDING: Kind = Kind::new(GROUP, "v1", "ClusterRoleBinding", "clusterrolebindings");

pub(crate) struct Rbac(());

impl Rbac {
    /// Makes the state load what the evaluator reads.
    pub(crate) fn new(state: &State) -> Self {
        state.compile_on_load::<Selectors>();
        state.reader(ROLE, Some(&["rules"]));
        for kind in [ROLE_BINDING, CLUSTER_ROLE_BINDING] {
            state.reader(kind, Some(&["roleRef", "subjects"]));
        }
        Self(())
    }
}

#[async_trait]
impl Authorizer for Rbac {
    async fn authorize(&self, store: &Store, question: &Question) -> Answer {
        // kube-apiserver lets this group through before it asks any authorizer, and gives no reason.
        if question.user.groups.iter().any(|group| group == "system:masters") {
            return Answer { allowed: true, ..Answer::default() };
        }
        let mut answer = store.derived::<Index>().answer(question);
        let has_no_opinion = !answer.allowed && !answer.reason.is_empty();
        if has_no_opinion && store.release().has(Behaviour::NamesAuthorizerInReason) {
            answer.reason = format!("rbac: {}", answer.reason);
        }
        answer
    }
}

struct Index {
    roles: Roles,
    bindings: Bindings,
}

impl Derived for Index {
    const SOURCES: &'static [Kind] = &[ROLE, CLUSTER_ROLE, ROLE_BINDING, CLUSTER_ROLE_BINDING];

    fn derive(store: &Store) -> Self {
        let all = |kind| bootstrap::with_state(store, &kind);
        Self {
            roles: Roles::new(&all(CLUSTER_ROLE), &all(ROLE)),
            bindings: Bindings::new(&all(CLUSTER_ROLE_BINDING), &all(ROLE_BINDING)),
        }
    }
}

impl Index {
    fn answer(&self, question: &Question) -> Answer {
        let namespace = if question.path.is_empty() { question.namespace.as_str() } else { "" };
        let mut faults = Vec::new();
        for grant in self.bindings.of(&question.user, namespace) {
            match self.roles.rules(&grant.binding["roleRef"], grant.namespace()) {
                Ok(lists) => {
                    if lists.iter().flat_map(|list| list.items()).any(|rule| rule::allows(rule, question)) {
                        let reason = format!("RBAC: allowed by {grant}");
                        return Answer { allowed: true, reason, error: None };
                    }
                }
                Err(fault) => faults.push(fault),
            }
        }
        let reason = aggregate(&faults).map(|faults| format!("RBAC: {faults}")).unwrap_or_default();
        Answer { allowed: false, reason, error: None }
    }
}
