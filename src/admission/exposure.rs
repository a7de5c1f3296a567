//! Which parts of a decision a Secret could have reached.
//!
//! Whoever reads a Secret can quote it in any form, so text is judged by who wrote it and never by what it says.

use std::collections::BTreeSet;

use super::{Attributes, Context, Decision};
use crate::object::secret::is_secret;
use crate::object::{Text, Value};

/// The plugins that act on any kind, and quote nothing of an object but names. The engine itself has no name.
const QUOTE_ONLY_NAMES: [&str; 7] = [
    "",
    "AlwaysDeny",
    "NamespaceAutoProvision",
    "NamespaceExists",
    "NamespaceLifecycle",
    "OwnerReferencesPermissionEnforcement",
    "ResourceQuota",
];

#[derive(Clone, Debug, Default)]
pub(crate) struct Exposure {
    /// `--show-secret-messages`.
    pub(super) shows_messages: bool,
    /// Whether the object came with a Secret's value, in any of its fields.
    pub(super) is_inherited: bool,
    /// The policies that had a Secret as their param, each after its plugin.
    pub(super) readers: BTreeSet<(Text, Text)>,
    /// The object before the first of them changed it.
    pub(super) public: Option<Value>,
    /// Messages that quote nothing, although their writers read a Secret.
    pub(super) harmless: BTreeSet<String>,
    /// The plugin behind each warning.
    pub(super) warned_by: Vec<Text>,
}

impl Exposure {
    /// Whether the request's object is a Secret, or may have been given a value of one.
    pub(super) fn reaches_object(&self, request: &Attributes) -> bool {
        self.is_inherited || self.public.is_some() || is_about_secret(request)
    }

    /// Whether a plugin's text must be left out. Without a `source`, any of its policies may have written it.
    pub(super) fn hides(&self, request: &Attributes, plugin: &str, source: Option<&str>) -> bool {
        let is_writer = |(own_plugin, policy): &(Text, Text)| {
            own_plugin == plugin && source.is_none_or(|source| policy == source)
        };
        let quotes_object = self.reaches_object(request) && !QUOTE_ONLY_NAMES.contains(&plugin);
        !self.shows_messages && (quotes_object || self.readers.iter().any(is_writer))
    }
}

impl Decision {
    /// Each warning, after the plugin that gave it.
    pub(crate) fn warnings_by_plugin(&self) -> Vec<(Text, String)> {
        let plugins = self.exposure.warned_by.iter().cloned().chain(std::iter::repeat(Text::default()));
        plugins.zip(self.warnings.iter().cloned()).collect()
    }
}

impl Context {
    /// Says that a policy of the running plugin is about to read `param`.
    pub(crate) fn note_param(&mut self, policy: &str, param: &Value) {
        if is_secret(param) {
            self.exposure.readers.insert((self.plugin.clone(), policy.into()));
        }
    }

    /// Says that a policy has changed the object, which until then was `before`.
    pub(crate) fn note_mutation(&mut self, policy: &str, before: &Value) {
        let Exposure { readers, public, .. } = &mut self.exposure;
        if public.is_none() && readers.contains(&(self.plugin.clone(), policy.into())) {
            *public = Some(before.clone());
        }
    }

    /// Says that a message holds nothing from an object or a reply but names, so that it may always be shown.
    pub(crate) fn vouch_for(&mut self, message: &str, request: &Attributes) {
        if self.hides_text(request) {
            self.exposure.harmless.insert(message.into());
        }
    }

    /// Whether what the running plugin has from a webhook or a policy must stay out of logs.
    pub(crate) fn hides_text(&self, request: &Attributes) -> bool {
        self.exposure.hides(request, &self.plugin, None)
    }
}

pub(super) fn is_about_secret(request: &Attributes) -> bool {
    request.resource.resource == "secrets" || is_secret(&request.object) || is_secret(&request.old_object)
}
