//! Which plugins are on.

use crate::api::Release;
use crate::plugins::{Registration, Registry};

/// The flags that switch plugins on and off. None of them changes the order.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Plugins")]
pub(crate) struct Selection {
    /// Plugins to run besides the default ones
    #[arg(long = "enable-admission-plugins", value_name = "NAME,...", value_delimiter = ',')]
    pub(crate) enable: Vec<String>,

    /// Plugins not to run
    #[arg(long = "disable-admission-plugins", value_name = "NAME,...", value_delimiter = ',')]
    pub(crate) disable: Vec<String>,

    /// Run these plugins in place of the default ones
    #[arg(long = "only-admission-plugins", value_name = "NAME,...", value_delimiter = ',')]
    pub(crate) only: Option<Vec<String>>,
}

impl Selection {
    /// Only the plugins that a flag names, and these unless they are disabled.
    pub(crate) fn named_and(self, others: &[&str]) -> Self {
        let mut only = self.only.unwrap_or_default();
        let others = others.iter().filter(|name| !self.disable.iter().any(|off| off.trim() == **name));
        only.extend(others.map(|name| (*name).to_owned()).chain(self.enable));
        Self { only: Some(only), ..Self::default() }
    }

    /// Fails if a flag switches on a plugin that only other releases have.
    pub(crate) fn require_in(&self, release: &Release) -> Result<(), String> {
        let mut wanted = self.enable.iter().chain(self.only.iter().flatten()).map(|name| name.trim());
        match wanted.find(|name| release.lacks_plugin(name)) {
            Some(name) => Err(format!("Kubernetes {} has no admission plugin {name:?}", release.version())),
            None => Ok(()),
        }
    }

    /// The release's plugins that are on, in order.
    pub(crate) fn resolve<'a>(
        &self,
        registry: &'a Registry,
        release: &Release,
    ) -> Result<Vec<&'a Registration>, String> {
        let enable = known_names(registry, "--enable-admission-plugins", &self.enable)?;
        let disable = known_names(registry, "--disable-admission-plugins", &self.disable)?;
        let only =
            known_names(registry, "--only-admission-plugins", self.only.as_deref().unwrap_or_default())?;
        if let Some(name) = enable.iter().chain(&only).find(|name| disable.contains(name)) {
            return Err(format!("admission plugin {name:?} is both enabled and disabled"));
        }
        if self.only.is_some() && only.is_empty() {
            // An unset shell variable must not switch admission off.
            return Err("--only-admission-plugins names no plugin; to run none, name AlwaysAdmit".into());
        }
        let is_on = |plugin: &&Registration| {
            let name = plugin.name.as_str();
            let wanted = if self.only.is_some() { only.contains(&name) } else { plugin.on_by_default };
            (wanted || enable.contains(&name)) && !disable.contains(&name) && !release.lacks_plugin(name)
        };
        Ok(registry.0.iter().filter(is_on).collect())
    }
}

fn known_names<'a>(registry: &Registry, flag: &str, names: &'a [String]) -> Result<Vec<&'a str>, String> {
    let names = names.iter().map(|name| name.trim()).filter(|name| !name.is_empty());
    names
        .map(|name| require_known(registry, name).map(|()| name).map_err(|cause| format!("{flag}: {cause}")))
        .collect()
}

pub(super) fn require_known(registry: &Registry, name: &str) -> Result<(), String> {
    let distance =
        |plugin: &Registration| strsim::levenshtein(&plugin.name.to_lowercase(), &name.to_lowercase());
    if registry.0.iter().any(|plugin| plugin.name == name) {
        return Ok(());
    }
    Err(
        match registry.0.iter().min_by_key(|plugin| distance(plugin)).filter(|plugin| distance(plugin) <= 3) {
            Some(nearest) => format!("unknown admission plugin {name:?}; did you mean {:?}?", nearest.name),
            None => format!("unknown admission plugin {name:?}; `admitd plugins` lists them"),
        },
    )
}
