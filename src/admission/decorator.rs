//! Wrappers that measure or trace, so that plugins only decide.

use std::sync::Arc;

use super::{Mutating, Validating};

/// What a decorator is asked to wrap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope<'a> {
    /// The plugin of this name.
    Plugin(&'a str),
    /// A whole phase, reinvocation included.
    Phase,
}

/// Takes a plugin and gives a plugin. The wrapper should pass on all three methods of
/// [`Plugin`](super::Plugin); whatever it says, the plugin gets no request that it does not cover itself.
/// Of several decorators, the first one added is the outermost.
pub trait Decorator: Send + Sync + 'static {
    /// Wraps a mutating plugin or phase.
    fn mutating(&self, scope: Scope, inner: Arc<dyn Mutating>) -> Arc<dyn Mutating>;
    /// Wraps a validating plugin or phase.
    fn validating(&self, scope: Scope, inner: Arc<dyn Validating>) -> Arc<dyn Validating>;
}

/// Makes `Wrapper<P>` a plugin for the same requests as its field `inner`.
macro_rules! forward_plugin {
    ($wrapper:ident) => {
        impl<P: $crate::admission::Plugin + ?Sized> $crate::admission::Plugin for $wrapper<P> {
            fn handles(&self, operation: $crate::admission::Operation) -> bool {
                self.inner.handles(operation)
            }

            fn covers(&self, target: &$crate::admission::Target) -> bool {
                self.inner.covers(target)
            }

            fn has_work(&self, target: &$crate::admission::Target, store: &$crate::state::Store) -> bool {
                self.inner.has_work(target, store)
            }
        }
    };
}
pub(crate) use forward_plugin;
