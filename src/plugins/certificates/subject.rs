//! The subject that a CertificateSigningRequest asks for, as a signer written in Go reads it.

use base64::prelude::{BASE64_STANDARD, Engine};
use x509_parser::asn1_rs::{Class, Tag};
use x509_parser::prelude::{AttributeTypeAndValue, FromDer, X509CertificationRequest};

use super::pem;
use crate::object::Value;

pub(in crate::plugins) struct Subject {
    /// The last, if there are several.
    pub(in crate::plugins) common_name: String,
    pub(in crate::plugins) organizations: Vec<String>,
}

impl Subject {
    pub(in crate::plugins) fn of(request: &Value) -> Result<Self, String> {
        let text =
            BASE64_STANDARD.decode(request["spec"]["request"].text()).map_err(|error| error.to_string())?;
        let text = String::from_utf8_lossy(&text);
        let Some(("CERTIFICATE REQUEST", der)) = pem::first_block(&text) else {
            return Err("PEM block type must be CERTIFICATE REQUEST".into());
        };
        let (_, parsed) = X509CertificationRequest::from_der(&der).map_err(|error| error.to_string())?;
        let subject = &parsed.certification_request_info.subject;
        Ok(Self {
            common_name: subject.iter_common_name().filter_map(string).last().unwrap_or_default(),
            organizations: subject.iter_organization().filter_map(string).collect(),
        })
    }
}

/// None for a value that is no string, which Go passes over.
fn string(attribute: &AttributeTypeAndValue) -> Option<String> {
    let value = attribute.attr_value();
    if value.class() != Class::Universal || value.header.is_constructed() {
        return None;
    }
    match value.tag() {
        Tag::Utf8String | Tag::PrintableString | Tag::Ia5String | Tag::NumericString | Tag::T61String => {
            Some(String::from_utf8_lossy(value.data).into_owned())
        }
        Tag::BmpString => {
            let (pairs, _) = value.data.strip_suffix(&[0, 0]).unwrap_or(value.data).as_chunks();
            Some(String::from_utf16_lossy(
                &pairs.iter().map(|pair| u16::from_be_bytes(*pair)).collect::<Vec<_>>(),
            ))
        }
        _ => None,
    }
}
