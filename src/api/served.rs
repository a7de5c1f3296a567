//! Which built-in API versions a cluster serves, by its release's defaults and `--runtime-config`.

use std::str::FromStr;

use foldhash::{HashMap, HashSet};

use super::Release;
use super::release::Generated;
use crate::object::{GroupVersionKind, GroupVersionResource, Text};

/// One setting of kube-apiserver's `--runtime-config`, such as `storage.k8s.io/v1beta1=true` or `api/all=true`.
#[derive(Clone, Debug)]
pub(crate) struct RuntimeSetting {
    key: String,
    on: bool,
}

impl FromStr for RuntimeSetting {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (key, value) = text.trim().split_once('=').unwrap_or((text.trim(), ""));
        let key = if matches!(key, "api/v1" | "/v1") { "v1" } else { key };
        if key != "v1" && !matches!(key.split('/').count(), 2 | 3) {
            return Err(
                "expected GROUP/VERSION, GROUP/VERSION/RESOURCE, api/all, api/ga, api/beta or api/alpha",
            );
        }
        match value {
            "" | "true" => Ok(Self { key: key.into(), on: true }),
            "false" => Ok(Self { key: key.into(), on: false }),
            _ => Err("expected true or false after ="),
        }
    }
}

pub(crate) struct ServedVersions {
    by_default: HashSet<GroupVersionResource>,
    groups: HashSet<Text>,
    settings: Vec<RuntimeSetting>,
    deprecated: HashMap<GroupVersionResource, &'static str>,
    usual: HashSet<GroupVersionResource>,
}

/// `GROUP/VERSION RESOURCE`, as the tables have it.
fn resource_of(line: &str) -> Option<GroupVersionResource> {
    let (api_version, resource) = line.split_once(' ')?;
    let kind = GroupVersionKind::from_api_version(api_version, "");
    Some(GroupVersionResource::new(&kind.group, &kind.version, resource))
}

impl ServedVersions {
    pub(crate) fn new(release: &Release, settings: &[RuntimeSetting]) -> Self {
        let mut by_default: HashSet<_> =
            release.table(Generated::Served).into_iter().filter_map(resource_of).collect();
        // The gate is on in every release, and where it is on a cluster serves the version that goes with it.
        if release.gate("MutatingAdmissionPolicy") {
            let resources = ["mutatingadmissionpolicies", "mutatingadmissionpolicybindings"];
            by_default.extend(
                resources.map(|it| GroupVersionResource::new("admissionregistration.k8s.io", "v1beta1", it)),
            );
        }
        let groups =
            by_default.iter().map(|resource| resource.group.clone()).chain(["extensions".into()]).collect();
        let warnings =
            release.table(Generated::Deprecated).into_iter().filter_map(|block| block.split_once("\n "));
        let deprecated = warnings.filter_map(|(line, warning)| Some((resource_of(line)?, warning))).collect();
        let mut versions =
            Self { by_default, groups, settings: settings.to_vec(), deprecated, usual: HashSet::default() };
        let is_usual = |resource: &&_| versions.serves(resource) && versions.deprecation(resource).is_none();
        versions.usual = versions.by_default.iter().filter(is_usual).cloned().collect();
        versions
    }

    pub(crate) fn is_built_in_group(&self, group: &str) -> bool {
        self.groups.contains(group)
    }

    /// The narrowest setting counts.
    pub(crate) fn serves(&self, resource: &GroupVersionResource) -> bool {
        if self.settings.is_empty() {
            return self.by_default.contains(resource);
        }
        let version = GroupVersionKind::new(&resource.group, &resource.version, "").api_version();
        let stage =
            ["alpha", "beta"].into_iter().find(|stage| resource.version.contains(stage)).unwrap_or("ga");
        let keys = [
            format!("{version}/{}", resource.resource),
            version.into(),
            format!("api/{stage}"),
            "api/all".into(),
        ];
        let setting = keys.iter().find_map(|key| self.settings.iter().rfind(|setting| setting.key == *key));
        setting.map_or_else(|| self.by_default.contains(resource), |setting| setting.on)
    }

    /// Whether the version is served as it is by default, and is not deprecated.
    pub(crate) fn is_usual(&self, resource: &GroupVersionResource) -> bool {
        self.usual.contains(resource)
    }

    /// The API's warning for a version that is on its way out.
    pub(crate) fn deprecation(&self, resource: &GroupVersionResource) -> Option<&'static str> {
        self.deprecated.get(resource).copied()
    }
}
