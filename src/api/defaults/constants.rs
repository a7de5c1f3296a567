//! Defaults that depend on nothing else. They fill an absent field, or a zero one that is no pointer.

/// A field's name, with its default as JSON.
pub(super) type Field = (&'static str, &'static str);
type Fields = &'static [Field];

const TCP: (&str, &str) = ("protocol", r#""TCP""#);
const FAIL: (&str, &str) = ("failurePolicy", r#""Fail""#);
const EQUIVALENT: (&str, &str) = ("matchPolicy", r#""Equivalent""#);
const ALL_NAMESPACES: (&str, &str) = ("namespaceSelector", "{}");
const ALL_OBJECTS: (&str, &str) = ("objectSelector", "{}");

pub(super) fn of_type(group: &str, name: &str) -> Fields {
    match group {
        "core" => core(name),
        "apps" | "batch" | "autoscaling" => workloads(name),
        "admissionregistration" => admission(name),
        _ => others(group, name),
    }
}

fn core(name: &str) -> Fields {
    match name {
        "PodSpec" => &[
            ("dnsPolicy", r#""ClusterFirst""#),
            ("restartPolicy", r#""Always""#),
            ("schedulerName", r#""default-scheduler""#),
            ("securityContext", "{}"),
            ("terminationGracePeriodSeconds", "30"),
        ],
        "Container" | "EphemeralContainer" => &[
            ("terminationMessagePath", r#""/dev/termination-log""#),
            ("terminationMessagePolicy", r#""File""#),
        ],
        "Probe" => &[
            ("failureThreshold", "3"),
            ("periodSeconds", "10"),
            ("successThreshold", "1"),
            ("timeoutSeconds", "1"),
        ],
        "HTTPGetAction" => &[("path", r#""/""#), ("scheme", r#""HTTP""#)],
        "ObjectFieldSelector" => &[("apiVersion", r#""v1""#)],
        "ConfigMapVolumeSource"
        | "DownwardAPIVolumeSource"
        | "ProjectedVolumeSource"
        | "SecretVolumeSource" => &[("defaultMode", "420")],
        "HostPathVolumeSource" => &[("type", r#""""#)],
        "ServiceAccountTokenProjection" => &[("expirationSeconds", "3600")],
        "PersistentVolumeClaimSpec" => &[("volumeMode", r#""Filesystem""#)],
        "PersistentVolumeClaimStatus" | "PersistentVolumeStatus" => &[("phase", r#""Pending""#)],
        "ServiceSpec" => &[("sessionAffinity", r#""None""#), ("type", r#""ClusterIP""#)],
        "EndpointPort" => &[TCP],
        "NamespaceStatus" => &[("phase", r#""Active""#)],
        "Secret" => &[("type", r#""Opaque""#)],
        _ => &[],
    }
}

fn workloads(name: &str) -> Fields {
    match name {
        "DeploymentSpec" => {
            &[("progressDeadlineSeconds", "600"), ("replicas", "1"), ("revisionHistoryLimit", "10")]
        }
        "DeploymentStrategy" | "DaemonSetUpdateStrategy" => &[("type", r#""RollingUpdate""#)],
        "DaemonSetSpec" => &[("revisionHistoryLimit", "10")],
        "ReplicaSetSpec" => &[("replicas", "1")],
        "StatefulSetSpec" => &[
            ("persistentVolumeClaimRetentionPolicy", "{}"),
            ("podManagementPolicy", r#""OrderedReady""#),
            ("replicas", "1"),
            ("revisionHistoryLimit", "10"),
        ],
        "StatefulSetPersistentVolumeClaimRetentionPolicy" => {
            &[("whenDeleted", r#""Retain""#), ("whenScaled", r#""Retain""#)]
        }
        "CronJobSpec" => &[
            ("concurrencyPolicy", r#""Allow""#),
            ("failedJobsHistoryLimit", "1"),
            ("successfulJobsHistoryLimit", "3"),
            ("suspend", "false"),
        ],
        "PodFailurePolicyOnPodConditionsPattern" => &[("status", r#""True""#)],
        "HorizontalPodAutoscalerSpec" => &[("minReplicas", "1")],
        _ => &[],
    }
}

fn admission(name: &str) -> Fields {
    match name {
        "ValidatingWebhook" => &[FAIL, EQUIVALENT, ALL_NAMESPACES, ALL_OBJECTS, ("timeoutSeconds", "10")],
        "MutatingWebhook" => &[
            FAIL,
            EQUIVALENT,
            ALL_NAMESPACES,
            ALL_OBJECTS,
            ("reinvocationPolicy", r#""Never""#),
            ("timeoutSeconds", "10"),
        ],
        "ValidatingAdmissionPolicySpec" | "MutatingAdmissionPolicySpec" => &[FAIL],
        "MatchResources" => &[EQUIVALENT, ALL_NAMESPACES, ALL_OBJECTS],
        "RuleWithOperations" | "NamedRuleWithOperations" => &[("scope", r#""*""#)],
        "ServiceReference" => &[("port", "443")],
        _ => &[],
    }
}

fn others(group: &str, name: &str) -> Fields {
    match (group, name) {
        ("apiextensions" | "apiregistration", "ServiceReference") => &[("port", "443")],
        ("apiextensions", "CustomResourceDefinitionSpec") => &[("conversion", r#"{"strategy":"None"}"#)],
        ("authentication", "TokenRequestSpec") => &[("expirationSeconds", "3600")],
        ("discovery", "EndpointPort") => &[("name", r#""""#), TCP],
        ("flowcontrol", "FlowSchemaSpec") => &[("matchingPrecedence", "1000")],
        ("flowcontrol", "ExemptPriorityLevelConfiguration") => {
            &[("lendablePercent", "0"), ("nominalConcurrencyShares", "0")]
        }
        ("flowcontrol", "LimitedPriorityLevelConfiguration") => {
            &[("lendablePercent", "0"), ("nominalConcurrencyShares", "30")]
        }
        ("flowcontrol", "QueuingConfiguration") => {
            &[("handSize", "8"), ("queueLengthLimit", "50"), ("queues", "64")]
        }
        ("networking", "IngressClassParametersReference") => &[("scope", r#""Cluster""#)],
        ("networking", "NetworkPolicyPort") => &[TCP],
        ("rbac", "RoleRef") => &[("apiGroup", r#""rbac.authorization.k8s.io""#)],
        ("resource", "NodeAllocatableResourceMapping") => &[("allocationMultiplier", r#""1""#)],
        ("scheduling", "PriorityClass") => &[("preemptionPolicy", r#""PreemptLowerPriority""#)],
        ("storage", "StorageClass") => {
            &[("reclaimPolicy", r#""Delete""#), ("volumeBindingMode", r#""Immediate""#)]
        }
        ("storage", "CSIDriverSpec") => &[
            ("attachRequired", "true"),
            ("fsGroupPolicy", r#""ReadWriteOnceWithFSType""#),
            ("podInfoOnMount", "false"),
            ("requiresRepublish", "false"),
            ("seLinuxMount", "false"),
            ("storageCapacity", "false"),
            ("volumeLifecycleModes", r#"["Persistent"]"#),
        ],
        _ => &[],
    }
}
