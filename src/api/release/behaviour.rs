//! What a release changed without a feature gate. This is the one place that compares versions.

use super::KubernetesVersion;

/// Declares each behaviour with the minor version that brought it.
macro_rules! behaviours {
    ($($(#[$attribute:meta])* $name:ident since $minor:literal,)*) => {
        /// Something that kube-apiserver does from some release on. Ask [`Release::has`](super::Release::has).
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Behaviour {
            $($(#[$attribute])* $name,)*
        }

        impl Behaviour {
            pub(super) fn holds_in(self, version: KubernetesVersion) -> bool {
                match self {
                    $(Self::$name => version.minor() >= $minor,)*
                }
            }
        }
    };
}

behaviours! {
    // Plugins.

    /// An apply configuration merges into an object whose lists repeat a key.
    AppliesOverRepeatedKeys since 35,
    /// Quota counts a Pod's requests for `deviceclass.resource.kubernetes.io/CLASS`, and with DRAExtendedResource
    /// a claim's devices as extended resources.
    QuotaCountsImplicitDevices since 35,
    /// Until a Pod's status names its claim, the Pod pays for its oldest one only.
    PodsPayForOldestClaim since 36,
    /// A node need not declare GuaranteedQoSPodCPUResize.
    GuaranteedCpuResizeNeedsNoFeature since 36,
    /// The audit annotation of ValidatingAdmissionPolicy lists every failure, and not just the first.
    AuditsEveryFailure since 37,
    /// A param that a binding names and the cache lacks is read from the cluster.
    ReadsMissingParams since 37,
    /// NodeRestriction holds a PodCertificateRequest to the signers that its Pod mounts.
    RestrictsCertificateSigners since 37,
    /// Priority resolves a PodGroup's class whenever there are PodGroups.
    PodGroupsHavePriority since 37,
    /// During a resize a Pod holds the largest of three totals, and not the total of each container's largest amount.
    ResizeHoldsLargestTotal since 37,
    /// NodeRestriction names the audience that it refuses, and no longer speaks of the Pod's volumes.
    NamesRefusedAudience since 37,
    /// The reason of an authorizer that has no opinion starts with that authorizer's name.
    NamesAuthorizerInReason since 37,
    /// NamespaceLifecycle lets every update through, even in a namespace that does not exist.
    UpdatesNeedNoNamespace since 37,

    // CEL.

    /// A new expression may use `sort`, `flatten` and the other list functions that stored ones have had since 1.34.
    NewExpressionsUseListExtensions since 35,
    /// A stored expression may use `includes`.
    StoredExpressionsUseIncludes since 37,
    /// A search for the empty string and a time zone check their offsets, and `duration` takes no integer.
    CelChecksArguments since 37,
    /// A field name may stand in backticks, as from cel-go 0.28.
    CelTakesQuotedFields since 37,

    // Custom resources and the configuration of admission.

    /// The formats `k8s-short-name` and `k8s-long-name` are checked.
    CrdsCheckNameFormats since 35,
    /// The error of a CRD's rule shows the value, where it showed the name of its type.
    RulesShowTheirValue since 35,
    /// An update may keep more than eight selectable fields.
    SelectableFieldsMayStayTooMany since 35,
    /// A number must fit `int32`, `int64` or `float`, and a format counts only on its own type.
    CrdsCheckNumberFormats since 36,
    /// The schema of `metadata` and an int-or-string `anyOf` may have no `example` or `externalDocs`, which were passed over.
    StructuralSchemasKeepExamples since 36,
    /// A name that ends in `.static.k8s.io` is warned of, or refused.
    StaticNamesAreReserved since 36,
    /// The estimated cost of a rule reckons with the longest name that an object can have.
    RulesKnowNameLengths since 37,
    /// A list of type `set` whose items are objects or lists is warned of.
    CompoundSetsAreWarnedOf since 37,

    // Preparation and validation.

    /// A Pod's own `resources` decide its QoS class only if they state an amount.
    EmptyPodResourcesDecideNoClass since 37,
    /// A claim loses its tolerations while DRADeviceTaints is off.
    DropsDeviceTolerations since 35,

    /// The limits on a label's key and value are worded in bytes, and a qualified name is called a label key.
    LabelLimitsInBytes since 35,
    /// Some rules are generated from the declarations of the types, which changes their words and a few paths.
    DeclaredRules since 37,
    /// Each immutable field of a StatefulSet is refused by itself.
    StatefulSetsNameImmutableFields since 37,
    /// An error names `shareProcessNamespace` where it is, not in the security context.
    HostNamespacesAreOfTheSpec since 37,
    /// A Service's `trafficDistribution: PreferClose` is warned of.
    PreferCloseIsDeprecated since 35,
    /// A Service's `externalIPs` are warned of.
    ExternalIpsAreDeprecated since 36,
    /// An autoscaler's `maxReplicas`, a RuntimeClass' handler and a priority level's type are called required when
    /// they are missing.
    MoreValuesAreRequired since 36,
    /// A change to a StorageClass is called invalid, and no longer forbidden.
    StorageClassFieldsAreImmutable since 36,
    /// The path of a RuntimeClass' toleration no longer has `tolerations` twice.
    RuntimeClassNamesTolerationsOnce since 35,
    /// An empty name of a CSI driver is only called missing.
    EmptyDriverNamesAreOnlyMissing since 35,
    /// An update of a Job is not held to the labels that the API generated.
    JobUpdatesSkipGeneratedLabels since 37,
    /// A resize may not add resources other than CPU and memory even to requests or limits that were absent.
    ResizeChecksNewLists since 35,
    /// The resize of a Pod with its own `resources` is refused as one that a gate would allow.
    ResizeKnowsPodLevelResources since 35,
    /// A resize compares a container's claims with the old ones. Before, it compared the old ones with none.
    ResizeComparesClaims since 37,
    /// An error in a Pod's `resourceClaimStatuses` names `resourceClaimName`, and no longer `name`.
    ClaimStatusesNameTheirField since 36,
    /// A toleration's operator `Lt` or `Gt` is refused as one that a gate would allow.
    TolerationsKnowComparisons since 35,
    /// An init container that is no sidecar may not ask to be restarted on a resize.
    InitContainersDoNotRestartOnResize since 36,
    /// The warning about an address with leading zeros no longer speaks of the future.
    OddAddressesAreCalledInvalid since 36,
}
