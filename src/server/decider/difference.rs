//! How the shadow's answer compares with the live one.

use std::sync::LazyLock;

use regex::Regex;

use crate::admission::{Decision, Denial};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Difference {
    Agreed,
    WouldDeny,
    WouldAllow,
    OtherDenial,
    OtherObject,
    OtherWarnings,
    Undecided,
    /// The shadow was not asked.
    Shed,
}

impl Difference {
    pub(super) const ALL: [Self; 8] = [
        Self::Agreed,
        Self::WouldDeny,
        Self::WouldAllow,
        Self::OtherDenial,
        Self::OtherObject,
        Self::OtherWarnings,
        Self::Undecided,
        Self::Shed,
    ];

    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Agreed => "agreed",
            Self::WouldDeny => "would_deny",
            Self::WouldAllow => "would_allow",
            Self::OtherDenial => "other_denial",
            Self::OtherObject => "other_object",
            Self::OtherWarnings => "other_warnings",
            Self::Undecided => "undecided",
            Self::Shed => "shed",
        }
    }

    pub(super) fn between(live: &Decision, shadow: &Decision) -> Self {
        let live_object = &live.request.object;
        let shadow_object = &shadow.request.object;
        let mut shadow_warnings = shadow.warnings.as_slice();
        match (live.denials.first(), shadow.denials.first()) {
            (None, Some(_)) => return Self::WouldDeny,
            (Some(_), None) => return Self::WouldAllow,
            (Some(live), Some(shadow))
                if !same_denier(live, shadow) || live.status.code != shadow.status.code =>
            {
                return Self::OtherDenial;
            }
            // The shadow goes on after a denial, and may gather more warnings on its way.
            (Some(_), Some(_)) => {
                shadow_warnings = shadow_warnings.get(..live.warnings.len()).unwrap_or(shadow_warnings)
            }
            (None, None) => {
                if live_object != shadow_object && !alike(&live_object.to_json(), &shadow_object.to_json()) {
                    return Self::OtherObject;
                }
            }
        }
        if alike(&live.warnings.join("\n"), &shadow_warnings.join("\n")) {
            Self::Agreed
        } else {
            Self::OtherWarnings
        }
    }
}

/// The first denial by each plugin, webhook or policy that refuses in the shadow and not in the live answer.
pub(super) fn new_denials<'a>(live: &Decision, shadow: &'a Decision) -> Vec<&'a Denial> {
    let mut found: Vec<&Denial> = Vec::new();
    for denial in &shadow.denials {
        if !live.denials.iter().chain(found.iter().copied()).any(|known| same_denier(known, denial)) {
            found.push(denial);
        }
    }
    found
}

/// A message may hold a generated name, so denials are told apart by who gave them.
fn same_denier(a: &Denial, b: &Denial) -> bool {
    a.plugin == b.plugin && a.source == b.source
}

/// Equal but for the random names of token volumes.
fn alike(a: &str, b: &str) -> bool {
    static TOKEN_VOLUME: LazyLock<Result<Regex, regex::Error>> =
        LazyLock::new(|| Regex::new("kube-api-access-[a-z0-9]{5}"));
    a == b || TOKEN_VOLUME.as_ref().is_ok_and(|random| random.split(a).eq(random.split(b)))
}
