//! What objects count for in a ResourceQuota.

mod claims;
mod pods;
mod scope;

use smol_str::format_smolstr;

pub(crate) use pods::PodRules;
pub(crate) use scope::QuotaScope;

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
}

/// Whether any kind of object counts towards a limit of this name.
pub(crate) fn is_measured(name: &str) -> bool {
    let kinds = [Measure::Pods, Measure::Services, Measure::VolumeClaims, Measure::DeviceClaims];
    name.starts_with("count/")
        || COUNTED_BY_NAME.contains(&name)
        || kinds.iter().any(|kind| kind.includes(name))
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

    fn includes(self, name: &str) -> bool {
        match self {
            Self::Pods => pods::measures(name),
            Self::Services => name == NODE_PORTS || name == LOAD_BALANCERS,
            Self::VolumeClaims => claims::measures_storage(name),
            Self::DeviceClaims => name.ends_with(claims::DEVICES_OF_CLASS),
            Self::CountOnly => false,
        }
    }
}

/// Measures the objects of one resource.
pub(crate) struct Evaluator {
    pub(crate) measure: Measure,
    count: Text,
    bare_count: Option<Text>,
    rules: PodRules,
}

impl Evaluator {
    pub(crate) fn new(resource: &GroupVersionResource, rules: PodRules) -> Option<Self> {
        let GroupVersionResource { group, resource: plural, .. } = resource;
        Some(Self {
            measure: Measure::of(resource)?,
            count: format_smolstr!("count/{plural}{}{group}", if group.is_empty() { "" } else { "." }),
            bare_count: (group.is_empty() && COUNTED_BY_NAME.contains(&plural.as_str()))
                .then(|| plural.clone()),
            rules,
        })
    }

    pub(crate) fn measures(&self, name: &str) -> bool {
        self.count == name || self.bare_count.as_deref() == Some(name) || self.measure.includes(name)
    }

    pub(crate) fn usage(&self, object: &Value) -> ResourceList {
        let mut usage = ResourceList::from([(self.count.clone(), 1.into())]);
        match self.measure {
            Measure::Pods if pods::has_ended(object) => return usage,
            Measure::Pods => pods::add_usage(object, self.rules, &mut usage),
            Measure::Services => add_service_usage(&object["spec"], &mut usage),
            Measure::VolumeClaims => claims::add_storage_usage(object, &mut usage),
            Measure::DeviceClaims => claims::add_device_usage(object, &mut usage),
            Measure::CountOnly => {}
        }
        usage.extend(self.bare_count.clone().map(|name| (name, 1.into())));
        usage
    }

    pub(crate) fn in_scope(&self, object: &Value, scope: &QuotaScope) -> bool {
        match self.measure {
            Measure::Pods => scope.holds_pod(object),
            Measure::VolumeClaims => scope.holds_claim(object),
            _ => false,
        }
    }

    /// Whether an update of the object itself needs another look: for a Pod, only if it changes scope.
    pub(crate) fn minds_update(&self, object: &Value, old_object: &Value) -> bool {
        self.measure != Measure::Pods || scope::is_terminating(object) != scope::is_terminating(old_object)
    }

    /// What the object leaves unsaid that a quota on `names` needs to know, as `must specify ...`.
    pub(crate) fn omissions<'a>(
        &self,
        object: &Value,
        names: impl Iterator<Item = &'a Text>,
    ) -> Option<String> {
        (self.measure == Measure::Pods).then(|| pods::omissions(&object["spec"], self.rules, names))?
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
