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

    // Preparation and validation.
}
