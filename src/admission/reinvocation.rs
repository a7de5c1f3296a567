//! The second mutating pass, which lets earlier plugins see what later ones changed. There is no third.

use std::any::Any;

use async_trait::async_trait;

use super::{Attributes, Context, Mutating, Operation, Plugin, Target, Verdict};
use crate::object::Text;
use crate::state::Store;

/// A request's reinvocation context.
#[derive(Default)]
pub struct Reinvocation {
    requested: bool,
    second_pass: bool,
    plugin: Text,
    kept: Vec<(Text, Box<dyn Any + Send + Sync>)>,
}

impl Reinvocation {
    /// Asks for a second pass. During that pass this has no effect.
    pub fn request(&mut self) {
        self.requested = true;
    }

    /// Whether the mutating plugins are running for the second time.
    pub fn is_second_pass(&self) -> bool {
        self.second_pass
    }

    /// Keeps a value for the running plugin alone, in place of the one that it kept before.
    pub fn keep<T: Any + Send + Sync>(&mut self, value: T) {
        self.kept.retain(|(plugin, _)| *plugin != self.plugin);
        self.kept.push((self.plugin.clone(), Box::new(value)));
    }

    /// Takes back the value that the running plugin kept.
    pub fn take<T: Any>(&mut self) -> Option<T> {
        let position =
            self.kept.iter().position(|(plugin, value)| *plugin == self.plugin && value.is::<T>())?;
        self.kept.swap_remove(position).1.downcast().ok().map(|value| *value)
    }

    pub(super) fn enter(&mut self, plugin: &Text) {
        self.plugin.clone_from(plugin);
    }
}

/// Runs a mutating chain, and once more if a plugin asked for it.
pub(crate) struct Reinvoker<M>(pub(crate) M);

impl<M: Plugin> Plugin for Reinvoker<M> {
    fn handles(&self, operation: Operation) -> bool {
        self.0.handles(operation)
    }

    fn has_work(&self, target: &Target, store: &Store) -> bool {
        self.0.has_work(target, store)
    }
}

#[async_trait]
impl<M: Mutating> Mutating for Reinvoker<M> {
    async fn admit(&self, request: &mut Attributes, context: &mut Context) -> Verdict {
        self.0.admit(request, context).await?;
        if context.reinvocation().requested {
            context.reinvocation().second_pass = true;
            self.0.admit(request, context).await?;
            context.reinvocation().second_pass = false;
        }
        Ok(())
    }
}
