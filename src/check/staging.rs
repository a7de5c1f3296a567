//! Holds admitted objects back from the store until a request comes that they can affect.
//!
//! Each new CRD or policy makes the next request rebuild an index of all of them, and each quota or LimitRange
//! lengthens a list that requests read. A bundle of thousands would take quadratic time.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::object::{GroupVersionKind, Text, Value};
use crate::state::kind::{GroupKind, MUTATING_POLICY, VALIDATING_POLICY};
use crate::state::{Store, Stored};

const ADMISSION_GROUP: &str = "admissionregistration.k8s.io";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Family {
    Definitions,
    /// Policies, bindings and webhook configurations.
    Rules,
    Quotas,
    Ranges,
}

impl Family {
    fn of(kind: &GroupKind) -> Option<Self> {
        match (kind.group.as_str(), kind.kind.as_str()) {
            ("apiextensions.k8s.io", "CustomResourceDefinition") => Some(Self::Definitions),
            (ADMISSION_GROUP, _) => Some(Self::Rules),
            ("", "ResourceQuota") => Some(Self::Quotas),
            ("", "LimitRange") => Some(Self::Ranges),
            _ => None,
        }
    }
}

/// A kind, a namespace and a name.
type Identity = (GroupKind, Text, Text);

pub(super) struct Staging {
    store: Arc<Store>,
    is_enabled: bool,
    held: HashMap<Family, HashMap<Identity, Arc<Stored>>>,
    /// The plurals that the held rules name, perhaps with `*`.
    ruled: HashSet<Text>,
    /// The kinds that policies take as params, which can affect any request.
    param_kinds: HashSet<Text>,
}

impl Staging {
    pub(super) fn new(store: Arc<Store>, is_enabled: bool) -> Self {
        let policies = [VALIDATING_POLICY, MUTATING_POLICY].into_iter().flat_map(|kind| store.all(&kind.key));
        let param_kinds = policies.map(|policy| policy["spec"]["paramKind"]["kind"].to_text()).collect();
        Self { store, is_enabled, held: HashMap::new(), ruled: HashSet::new(), param_kinds }
    }

    pub(super) fn add(&mut self, kind: GroupKind, object: Arc<Stored>) {
        let family = Family::of(&kind);
        if family == Some(Family::Rules) {
            self.note_rules(&kind, &object);
        }
        let identity = identity(kind, &object);
        // What an update replaces may affect other requests than the new object does.
        let is_new = self.store.get(&identity.0, &identity.1, &identity.2).is_none();
        let can_wait = self.is_enabled && is_new && !self.param_kinds.contains(&identity.0.kind);
        match family {
            Some(Family::Quotas) if limits_quotas(&object) => self.store.insert(object),
            Some(family) if can_wait => _ = self.held.entry(family).or_default().insert(identity, object),
            _ => self.store.insert(object),
        }
    }

    fn note_rules(&mut self, kind: &GroupKind, object: &Value) {
        let mut policy = object.clone();
        if let Some(name) = kind.kind.strip_suffix("Binding") {
            let kind = GroupKind { group: kind.group.clone(), kind: name.into() };
            let stored = self.store.get(&kind, "", object["spec"]["policyName"].text());
            policy = stored.map(|stored| Value::clone(&stored)).unwrap_or_default();
        }
        let of_webhooks = object["webhooks"].items().iter().flat_map(|webhook| webhook["rules"].items());
        let rules = policy["spec"]["matchConstraints"]["resourceRules"].items().iter().chain(of_webhooks);
        let resources = rules.flat_map(|rule| rule["resources"].items());
        self.ruled.extend(resources.filter_map(|it| it.text().split('/').next()).map(Text::from));
        // Whatever of that kind was held, this policy's own request has revealed.
        self.param_kinds.insert(policy["spec"]["paramKind"]["kind"].to_text());
    }

    pub(super) fn reveal(&mut self, object: &Value) {
        if self.held.is_empty() {
            return;
        }
        let kind = GroupVersionKind::of(object);
        let built_in = self.store.release().catalog().by_kind(&kind);
        let identity = identity(GroupKind::from(&kind), object);
        let own = Family::of(&identity.0);
        // No rule applies to policies and bindings.
        let is_exempt = own == Some(Family::Rules) && kind.kind.contains("AdmissionPolicy");
        let is_ruled = !is_exempt
            && (self.ruled.contains("*")
                || built_in.is_none_or(|it| self.ruled.contains(&it.resource.resource)));
        let counts_all = own == Some(Family::Quotas) && limits_quotas(object);
        for (family, matters) in [
            (Family::Definitions, built_in.is_none() || matches!(own, Some(Family::Rules | Family::Quotas))),
            (Family::Rules, is_ruled),
            (Family::Quotas, own != Some(Family::Quotas) || counts_all),
            (Family::Ranges, own != Some(Family::Ranges)),
        ] {
            if matters || self.held.get(&family).is_some_and(|held| held.contains_key(&identity)) {
                self.commit(family);
            }
        }
    }

    pub(super) fn reveal_all(&mut self) {
        for family in [Family::Definitions, Family::Rules, Family::Quotas, Family::Ranges] {
            self.commit(family);
        }
    }

    fn commit(&mut self, family: Family) {
        for object in self.held.remove(&family).into_iter().flat_map(HashMap::into_values) {
            self.store.insert(object);
        }
        if family == Family::Rules {
            self.ruled.clear();
        }
    }
}

fn identity(kind: GroupKind, object: &Value) -> Identity {
    (kind, object["metadata"]["namespace"].to_text(), object["metadata"]["name"].to_text())
}

fn limits_quotas(quota: &Value) -> bool {
    ["resourcequotas", "count/resourcequotas"].iter().any(|name| quota["spec"]["hard"].member(name).is_some())
}
