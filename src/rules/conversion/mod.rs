//! Brings a request's objects to the version that a rule matched, by the CRD's webhook if it has one.

mod converter;
mod review;
mod webhooks;

pub(crate) use converter::{ConversionFailure, Conversions, Converter};
