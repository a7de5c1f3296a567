//! The caller, as Envoy has verified them: by a client certificate, or else by a JWT.

use std::sync::Once;

use envoy_types::pb::envoy::service::ext_proc::v3::ProcessingRequest;
use envoy_types::pb::google::protobuf::value::Kind;
use envoy_types::pb::google::protobuf::{Struct, Value};

use crate::admission::Status;
use crate::object::UserInfo;
use crate::server::refusal::unauthorized;

const JWT_FILTER: &str = "envoy.filters.http.jwt_authn";
const AUTHENTICATED: &str = "system:authenticated";

/// Which claims of a JWT say who the user is.
pub(super) struct Claims {
    pub(super) username: String,
    pub(super) groups: String,
}

/// Reads the first message of a stream. No header counts, since the caller writes those.
pub(super) fn verified_user(first: &ProcessingRequest, claims: &Claims) -> Result<UserInfo, Status> {
    let mut user = match verified_subject(first) {
        Some(subject) => from_subject(subject)
            .ok_or_else(|| unauthorized("the client certificate has no readable common name"))?,
        None => from_token(first, claims)?,
    };
    if !user.groups.iter().any(|group| group == AUTHENTICATED) {
        user.groups.push(AUTHENTICATED.into());
    }
    Ok(user)
}

/// A verified certificate or token that names nobody is an error, so that its groups' rules cannot be shed.
pub(super) fn is_anonymous(first: &ProcessingRequest) -> bool {
    verified_subject(first).is_none() && verified_tokens(first).next().is_none()
}

pub(super) fn anonymous() -> UserInfo {
    let groups = vec!["system:unauthenticated".into()];
    UserInfo { username: "system:anonymous".into(), groups, ..UserInfo::default() }
}

/// `connection.mtls` says only that a certificate was presented, and with ACCEPT_UNTRUSTED Envoy takes any. As in
/// kube-apiserver, one that fails verification counts as none.
fn verified_subject(first: &ProcessingRequest) -> Option<&str> {
    static WARNED: Once = Once::new();
    let attribute =
        |name| first.attributes.values().find_map(|filter| filter.fields.get(name)?.kind.as_ref());
    let (Kind::BoolValue(true), Kind::StringValue(subject)) =
        (attribute("connection.mtls")?, attribute("connection.subject_peer_certificate")?)
    else {
        return None;
    };
    match attribute("connection.peer_certificate_valid") {
        Some(Kind::BoolValue(true)) => Some(subject),
        None | Some(Kind::NullValue(_)) => {
            WARNED.call_once(|| {
                tracing::warn!(
                    "Envoy does not send connection.peer_certificate_valid (1.39 and later can), so every client \
                     certificate that it lets through is trusted: it must have a trusted_ca, and no ACCEPT_UNTRUSTED"
                );
            });
            Some(subject)
        }
        Some(_) => None,
    }
}

fn verified_tokens(first: &ProcessingRequest) -> impl Iterator<Item = &Struct> {
    let verified =
        first.metadata_context.as_ref().and_then(|context| context.filter_metadata.get(JWT_FILTER));
    // The key of the payload is whatever `payload_in_metadata` says.
    verified.into_iter().flat_map(|filter| filter.fields.values()).filter_map(|entry| {
        if let Some(Kind::StructValue(payload)) = &entry.kind { Some(payload) } else { None }
    })
}

fn from_token(first: &ProcessingRequest, claims: &Claims) -> Result<UserInfo, Status> {
    let mut payloads = verified_tokens(first).filter_map(|payload| {
        Some((text(payload.fields.get(&claims.username)?).filter(|name| !name.is_empty())?, payload))
    });
    match (payloads.next(), payloads.next()) {
        (Some((username, payload)), None) => {
            Ok(UserInfo { username, groups: groups(payload, &claims.groups)?, ..UserInfo::default() })
        }
        (None, _) => Err(unauthorized(format!(
            "the request has neither a verified client certificate nor a verified token with a {:?} claim",
            claims.username
        ))),
        _ => Err(unauthorized("the request has more than one verified token")),
    }
}

/// A rule may refuse the members of a group, so a claim that cannot be read is not taken for no groups.
fn groups(payload: &Struct, claim: &str) -> Result<Vec<String>, Status> {
    let groups = match payload.fields.get(claim).and_then(|value| value.kind.as_ref()) {
        None | Some(Kind::NullValue(_)) => Some(Vec::new()),
        Some(Kind::StringValue(group)) => Some(vec![group.clone()]),
        Some(Kind::ListValue(list)) => list.values.iter().map(text).collect(),
        Some(_) => None,
    };
    groups.ok_or_else(|| unauthorized(format!("the token's {claim:?} claim is not a list of strings")))
}

fn text(value: &Value) -> Option<String> {
    if let Some(Kind::StringValue(text)) = &value.kind { Some(text.clone()) } else { None }
}

/// As in Kubernetes, the common name is the user and each organisation a group.
fn from_subject(subject: &str) -> Option<UserInfo> {
    let mut user = UserInfo::default();
    // RFC 2253 lists the certificate's attributes backwards.
    for attribute in attributes(subject)?.iter().rev() {
        match attribute.split_once('=')? {
            ("CN", name) => user.username = name.into(),
            ("O", group) => user.groups.push(group.into()),
            _ => {}
        }
    }
    (!user.username.is_empty()).then_some(user)
}

/// Each `TYPE=value` of an RFC 2253 name, with its escapes resolved.
fn attributes(subject: &str) -> Option<Vec<String>> {
    let mut attributes = vec![Vec::new()];
    let mut bytes = subject.bytes();
    let digit = |byte: u8| u8::try_from(char::from(byte).to_digit(16)?).ok();
    while let Some(byte) = bytes.next() {
        let literal = match byte {
            b',' | b'+' => {
                attributes.push(Vec::new());
                continue;
            }
            b'\\' => {
                let escaped = bytes.next()?;
                match digit(escaped) {
                    Some(high) => high << 4 | digit(bytes.next()?)?,
                    None => escaped,
                }
            }
            _ => byte,
        };
        attributes.last_mut()?.push(literal);
    }
    attributes.into_iter().map(|attribute| String::from_utf8(attribute).ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(subject: &str) -> Option<(String, Vec<String>)> {
        from_subject(subject).map(|user| (user.username, user.groups))
    }

    #[test]
    fn reads_the_user_and_groups_in_the_certificates_order() {
        assert_eq!(
            read("CN=carol,OU=x,O=ops+O=devs"),
            Some(("carol".into(), vec!["devs".into(), "ops".into()]))
        );
        assert_eq!(read(r"CN=Zo\C3\AB"), Some(("Zoë".into(), vec![])));
    }

    #[test]
    fn an_escaped_separator_starts_no_attribute() {
        assert_eq!(read(r"CN=eve\,O=system:masters"), Some(("eve,O=system:masters".into(), vec![])));
        assert_eq!(read(r"CN=eve\\,O=a\+b"), Some((r"eve\".into(), vec!["a+b".into()])));
    }

    #[test]
    fn a_subject_without_a_readable_name_is_nobody() {
        for subject in ["", "O=ops", "CN=", r"CN=a\", r"CN=\F", r"CN=\FF", "CN=a,,O=b"] {
            assert_eq!(read(subject), None, "{subject}");
        }
    }
}
