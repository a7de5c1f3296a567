//! The plugins for gang scheduling. They act only with the GenericWorkload gate.

pub(super) mod job_validation;
pub(super) mod protection;
pub(super) mod workload_exists;

const GATE: &str = "GenericWorkload";
const GROUP: &str = "scheduling.k8s.io";
