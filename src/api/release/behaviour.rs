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

    /// NamespaceLifecycle lets every update through, even in a namespace that does not exist.
    UpdatesNeedNoNamespace since 37,

    // CEL.

    /// A new expression may use `sort`, `flatten` and the other list functions that stored ones have had since 1.34.
    NewExpressionsUseListExtensions since 35,
    /// A label's length is counted in bytes, and its key is no longer called a qualified name.
    LabelLengthsInBytes since 35,
    /// A stored expression may use `includes`.
    StoredExpressionsUseIncludes since 37,
    /// A search for the empty string and a time zone check their offsets, and `duration` takes no integer.
    CelChecksArguments since 37,

    // Preparation and validation.

    /// The limits on a label's key and value are worded in bytes, and a qualified name is called a label key.
    LabelLimitsInBytes since 35,
    /// The faults of an owner reference name its index, and those of metadata and conditions say what is required.
    DeclaredMetadataRules since 37,
}
