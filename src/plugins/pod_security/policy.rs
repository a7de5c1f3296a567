//! Which standard a namespace holds Pods to in each mode, as its labels and the defaults say.

use std::fmt::{self, Display};

use crate::api::FieldError;
use crate::object::Value;

const LABEL_PREFIX: &str = "pod-security.kubernetes.io/";

/// From the most lenient to the strictest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Level {
    #[default]
    Privileged,
    Baseline,
    Restricted,
}

impl Level {
    fn parse(text: &str) -> Result<Self, &'static str> {
        let mut levels = [Self::Privileged, Self::Baseline, Self::Restricted].into_iter();
        levels.find(|level| level.as_str() == text).ok_or("must be one of privileged, baseline, restricted")
    }

    pub(super) fn as_str(self) -> &'static str {
        match self {
            Self::Privileged => "privileged",
            Self::Baseline => "baseline",
            Self::Restricted => "restricted",
        }
    }
}

/// From the oldest to the newest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Version {
    /// `v1.MINOR`
    Minor(i64),
    #[default]
    Latest,
}

impl Version {
    fn parse(text: &str) -> Result<Self, &'static str> {
        if text == "latest" {
            return Ok(Self::Latest);
        }
        text.strip_prefix("v1.")
            .filter(|minor| *minor == "0" || minor.starts_with(|first| matches!(first, '1'..='9')))
            .and_then(|minor| minor.parse().ok())
            .map(Self::Minor)
            .ok_or(r#"must be "latest" or "v1.x""#)
    }
}

impl Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Minor(minor) => write!(out, "v1.{minor}"),
            Self::Latest => out.write_str("latest"),
        }
    }
}

/// One of the Pod Security Standards, as one release defined it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Standard {
    pub(super) level: Level,
    pub(super) version: Version,
}

impl Standard {
    pub(super) fn allows_all(self) -> bool {
        self.level == Level::Privileged
    }

    /// The same rules, without a version where it makes no difference.
    pub(super) fn in_effect(self) -> Self {
        if self.allows_all() { Self::default() } else { self }
    }
}

impl Display for Standard {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}", self.level.as_str(), self.version)
    }
}

/// What a violation leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Mode {
    Enforce,
    Audit,
    Warn,
}

impl Mode {
    pub(super) const ALL: [Self; 3] = [Self::Enforce, Self::Audit, Self::Warn];

    /// The names of the settings for its level and its version.
    pub(super) fn keys(self) -> [&'static str; 2] {
        match self {
            Self::Enforce => ["enforce", "enforce-version"],
            Self::Audit => ["audit", "audit-version"],
            Self::Warn => ["warn", "warn-version"],
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Policy {
    pub(super) enforce: Standard,
    pub(super) audit: Standard,
    pub(super) warn: Standard,
}

impl Policy {
    pub(super) fn standards(&self) -> [Standard; 3] {
        [self.enforce, self.audit, self.warn]
    }

    pub(super) fn allows_all(&self) -> bool {
        self.standards().into_iter().all(Standard::allows_all)
    }

    /// Lays settings over this policy, and tells `fault` the key, value and rule of each bad one. A bad level
    /// is the strictest for enforcing, and turns the other modes off.
    pub(super) fn with_settings<'a>(
        mut self,
        setting: impl Fn(&str) -> Option<&'a str>,
        mut fault: impl FnMut(&str, &str, &str),
    ) -> Self {
        for (mode, standard) in
            Mode::ALL.into_iter().zip([&mut self.enforce, &mut self.audit, &mut self.warn])
        {
            let [level_key, version_key] = mode.keys();
            if let Some(text) = setting(level_key) {
                let fallback = if mode == Mode::Enforce { Level::Restricted } else { Level::Privileged };
                let level = Level::parse(text).inspect_err(|rule| fault(level_key, text, rule));
                standard.level = level.unwrap_or(fallback);
            }
            if let Some(text) = setting(version_key) {
                let version = Version::parse(text).inspect_err(|rule| fault(version_key, text, rule));
                standard.version = version.unwrap_or_default();
            }
        }
        self
    }

    /// A namespace's policy, with this one for defaults, and the faults in its labels.
    pub(super) fn of_namespace(self, namespace: &Value) -> (Self, Vec<FieldError>) {
        let (label, mut faults) = (labels_of(namespace), Vec::new());
        let mut policy = self.with_settings(&label, |key, value, rule| {
            faults.push(FieldError::invalid(
                format_args!("metadata.labels[{LABEL_PREFIX}{key}]"),
                value,
                rule,
            ));
        });
        // Whoever applies a workload should hear that its Pods will be refused.
        let enforces = label("enforce").is_some_and(|level| Level::parse(level).is_ok());
        if enforces && label("warn").is_none() && policy.enforce.level > policy.warn.level {
            policy.warn.level = policy.enforce.level;
            if label("warn-version").is_none() {
                policy.warn.version = policy.enforce.version;
            }
        }
        (policy, faults)
    }
}

/// Looks up a namespace's Pod Security labels by their keys without the prefix.
pub(super) fn labels_of<'a>(namespace: &'a Value) -> impl Fn(&str) -> Option<&'a str> {
    let all = namespace.labels().as_map().map(|labels| labels.entries()).unwrap_or_default();
    let (_, from_first) = all.split_at(all.partition_point(|(key, _)| key.as_str() < LABEL_PREFIX));
    move |wanted| {
        let mut own =
            from_first.iter().map_while(|(key, value)| Some((key.strip_prefix(LABEL_PREFIX)?, value)));
        own.find(|(key, _)| *key == wanted).map(|(_, value)| value.text())
    }
}
