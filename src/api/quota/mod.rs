//! What objects count for in a ResourceQuota.

mod claims;
mod devices;
mod pods;
mod resize;
mod scope;

use std::sync::Arc;

use smol_str::format_smolstr;

pub(crate) use devices::{ExtendedResources, owning_pod};
pub(crate) use scope::QuotaScope;

use super::Release;
use super::resources::{ResourceList, resource_list};
use crate::object::{GroupVersionResource, Quantity, Text, Value};

/// Core resources whose count also goes by the bare name.
const COUNTED_BY_NAME: [&str; 7] = [
    "configmaps",
    "persistentvolumeclaims",
    "pods",
    "replicationcontrollers",
    "resourcequotas",
    "secrets",
    "services",
];
const NODE_PORTS: &str = "services.nodeports";
const LOAD_BALANCERS: &str = "services.loadbalancers";

/// The parts of a ResourceQuota that admission goes by. The limits are those of its status, not its spec.
pub(crate) struct Quota {
    pub(crate) hard: ResourceList,
    pub(crate) used: ResourceList,
    pub(crate) scopes: Vec<QuotaScope>,
}

impl Quota {
    pub(crate) fn of(quota: &Value) -> Self {
        let plain = quota["spec"]["scopes"].items().iter().map(QuotaScope::plain);
        let selected =
            quota["spec"]["scopeSelector"]["matchExpressions"].items().iter().map(QuotaScope::selected);
        Self {
            hard: resource_list(&quota["status"]["hard"]),
            used: resource_list(&quota["status"]["used"]),
            scopes: plain.chain(selected).collect(),
        }
    }

    /// The names among the limits that an evaluator measures, in order.
    pub(crate) fn names_of(&self, evaluator: &Evaluator) -> impl Iterator<Item = &Text> + Clone {
        self.hard.keys().filter(|name| evaluator.measures(name))
    }

    pub(crate) fn applies_to(&self, evaluator: &Evaluator, object: &Value) -> bool {
        self.names_of(evaluator).next().is_some()
            && self.scopes.iter().all(|scope| evaluator.in_scope(object, scope))
    }

    /// The cause of a denial, if `requested` does not fit beside `used`. `name` is the quota's.
    pub(crate) fn excess(&self, name: &str, requested: &ResourceList, used: &ResourceList) -> Option<String> {
        let used = |name: &Text| used.get(name).copied().unwrap_or_default();
        let exceeded: Vec<(&Text, [Quantity; 3])> = (requested.iter())
            .filter_map(|(name, amount)| Some((name, [*amount, *self.hard.get(name)?, used(name)])))
            .filter(|(_, [amount, hard, used])| *used + *amount > *hard)
            .collect();
        if exceeded.is_empty() {
            return None;
        }
        let [requested, limited, used] = [0, 1, 2].map(|column| {
            let cells =
                exceeded.iter().filter_map(|(name, row)| Some(format!("{name}={}", row.get(column)?)));
            cells.collect::<Vec<_>>().join(",")
        });
        Some(format!("exceeded quota: {name}, requested: {requested}, used: {used}, limited: {limited}"))
    }

    /// The part of an object's `usage` that this quota limits.
    pub(crate) fn share_of(
        &self,
        evaluator: &Evaluator,
        object: &Value,
        usage: &ResourceList,
    ) -> ResourceList {
        if !self.applies_to(evaluator, object) {
            return ResourceList::new();
        }
        let limited =
            usage.iter().filter(|(name, amount)| self.hard.contains_key(*name) && amount.sign() > 0);
        limited.map(|(name, amount)| (name.clone(), *amount)).collect()
    }
}

/// Whether any kind of object counts towards a limit of this name.
pub(crate) fn is_measured(name: &str, release: &Release) -> bool {
    let kinds = [Measure::Pods, Measure::Services, Measure::VolumeClaims, Measure::DeviceClaims];
    name.starts_with("count/") || is_standard(name) || kinds.iter().any(|kind| kind.includes(name, release))
}

/// Whether a limit may have this name without a domain before it.
pub(crate) fn is_standard(name: &str) -> bool {
    COUNTED_BY_NAME.contains(&name)
        || [NODE_PORTS, LOAD_BALANCERS].contains(&name)
        || claims::measures_storage(name)
        || pods::is_standard(name)
}

/// What is measured of a resource, besides how many objects there are.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Measure {
    Pods,
    Services,
    VolumeClaims,
    DeviceClaims,
    CountOnly,
}

impl Measure {
    /// None for what is never counted: events, and resources that are not stored in a namespace.
    pub(crate) fn of(resource: &GroupVersionResource) -> Option<Self> {
        match (resource.group.as_str(), resource.resource.as_str()) {
            ("", "pods") => Some(Self::Pods),
            ("", "services") => Some(Self::Services),
            ("", "persistentvolumeclaims") => Some(Self::VolumeClaims),
            ("resource.k8s.io", "resourceclaims") => Some(Self::DeviceClaims),
            ("", "bindings" | "componentstatuses" | "namespaces")
            | ("" | "events.k8s.io", "events")
            | ("authentication.k8s.io" | "authorization.k8s.io", _) => None,
            _ => Some(Self::CountOnly),
        }
    }

    fn includes(self, name: &str, release: &Release) -> bool {
        match self {
            Self::Pods => pods::measures(name, release),
            Self::Services => name == NODE_PORTS || name == LOAD_BALANCERS,
            Self::VolumeClaims => claims::measures_storage(name),
            Self::DeviceClaims => name.ends_with(claims::DEVICES_OF_CLASS),
            Self::CountOnly => false,
        }
    }
}

/// What measuring an object needs to know besides the object.
pub(crate) trait Surroundings: Sync {
    fn release(&self) -> &'static Release;
    fn extended_resources(&self) -> Arc<ExtendedResources>;
    fn pod(&self, namespace: &str, name: &str) -> Option<Value>;
    fn device_claims(&self, namespace: &str) -> Vec<Value>;
}

/// Measures the objects of one resource.
pub(crate) struct Evaluator<'a> {
    pub(crate) measure: Measure,
    count: Text,
    bare_count: Option<Text>,
    surroundings: &'a dyn Surroundings,
    /// For ResourceClaims, with DRAExtendedResource.
    extended_resources: Option<Arc<ExtendedResources>>,
}

impl<'a> Evaluator<'a> {
    pub(crate) fn new(resource: &GroupVersionResource, surroundings: &'a dyn Surroundings) -> Option<Self> {
        let GroupVersionResource { group, resource: plural, .. } = resource;
        let measure = Measure::of(resource)?;
        let is_extended = measure == Measure::DeviceClaims
            && surroundings.release().gate("DRAExtendedResource")
            && surroundings.release().has(super::Behaviour::QuotaCountsImplicitDevices);
        Some(Self {
            measure,
            count: format_smolstr!("count/{plural}{}{group}", if group.is_empty() { "" } else { "." }),
            bare_count: (group.is_empty() && COUNTED_BY_NAME.contains(&plural.as_str()))
                .then(|| plural.clone()),
            surroundings,
            extended_resources: is_extended.then(|| surroundings.extended_resources()),
        })
    }

    pub(crate) fn measures(&self, name: &str) -> bool {
        self.count == name
            || self.bare_count.as_deref() == Some(name)
            || self.measure.includes(name, self.surroundings.release())
            || self.extended_resources.as_ref().is_some_and(|extended| extended.measures(name))
    }

    pub(crate) fn usage(&self, object: &Value) -> ResourceList {
        let mut usage = ResourceList::from([(self.count.clone(), 1.into())]);
        match self.measure {
            Measure::Pods if pods::has_ended(object) => return usage,
            Measure::Pods => pods::add_usage(object, self.surroundings.release(), &mut usage),
            Measure::Services => add_service_usage(&object["spec"], &mut usage),
            Measure::VolumeClaims => claims::add_storage_usage(object, &mut usage),
            Measure::DeviceClaims => claims::add_device_usage(object, &mut usage),
            Measure::CountOnly => {}
        }
        if let Some(name) = &self.bare_count {
            usage.insert(name.clone(), 1.into());
        }
        if let Some(extended) = &self.extended_resources {
            extended.add_usage(&mut usage, &self.paid_by_pod(object));
        }
        usage
    }

    /// The usage of the Pod that a claim was made for, if it is that Pod's to pay for.
    fn paid_by_pod(&self, claim: &Value) -> ResourceList {
        let mut paid = ResourceList::new();
        let rivals = || {
            if self.surroundings.release().has(super::Behaviour::PodsPayForOldestClaim) {
                self.surroundings.device_claims(claim.namespace())
            } else {
                Vec::new()
            }
        };
        if let Some(owner) = owning_pod(claim)
            && let Some(pod) = self.surroundings.pod(claim.namespace(), owner["name"].text())
            && !pods::has_ended(&pod)
            && devices::is_paid_by(claim, &pod, rivals)
        {
            pods::add_usage(&pod, self.surroundings.release(), &mut paid);
        }
        paid
    }

    pub(crate) fn in_scope(&self, object: &Value, scope: &QuotaScope) -> bool {
        match self.measure {
            Measure::Pods => scope.holds_pod(object, self.surroundings.release()),
            Measure::VolumeClaims => scope.holds_claim(object),
            _ => false,
        }
    }

    /// Whether an update of the object itself needs another look: for a Pod, only if it changes scope.
    pub(crate) fn minds_update(&self, object: &Value, old_object: &Value) -> bool {
        self.measure != Measure::Pods || scope::is_terminating(object) != scope::is_terminating(old_object)
    }

    /// What the object leaves unsaid that a quota on `names` needs to know, as `must specify ...`.
    pub(crate) fn omissions<'n>(
        &self,
        object: &Value,
        names: impl Iterator<Item = &'n Text>,
    ) -> Option<String> {
        (self.measure == Measure::Pods)
            .then(|| pods::omissions(&object["spec"], self.surroundings.release(), names))?
    }
}

fn add_service_usage(spec: &Value, usage: &mut ResourceList) {
    let ports = spec["ports"].items();
    let node_ports = match spec["type"].text() {
        "LoadBalancer" if spec["allocateLoadBalancerNodePorts"].as_bool() == Some(false) => {
            ports.iter().filter(|port| port["nodePort"].as_i64().is_some_and(|number| number != 0)).count()
        }
        "LoadBalancer" | "NodePort" => ports.len(),
        _ => 0,
    };
    usage.insert(NODE_PORTS.into(), Quantity::from(node_ports as i64));
    usage.insert(LOAD_BALANCERS.into(), i64::from(spec["type"].text() == "LoadBalancer").into());
}
