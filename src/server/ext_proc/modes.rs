//! How the proxy shows bodies, which it says in a stream's first message.

use envoy_types::pb::envoy::extensions::filters::http::ext_proc::v3::processing_mode::BodySendMode;
use envoy_types::pb::envoy::service::ext_proc::v3::ProtocolConfiguration;

use crate::admission::Status;

#[derive(Clone, Copy)]
pub(super) struct BodyModes {
    request: BodySendMode,
    response: BodySendMode,
}

/// What the shipped configurations have, for a proxy that does not say.
impl Default for BodyModes {
    fn default() -> Self {
        Self { request: BodySendMode::Buffered, response: BodySendMode::None }
    }
}

impl From<ProtocolConfiguration> for BodyModes {
    fn from(config: ProtocolConfiguration) -> Self {
        Self { request: config.request_body_mode(), response: config.response_body_mode() }
    }
}

impl BodyModes {
    /// In any other mode, some of a write would be on its way before admitd has seen all of it.
    pub(super) fn check_can_judge(self) -> Result<(), Status> {
        match self.request {
            BodySendMode::Buffered | BodySendMode::FullDuplexStreamed => Ok(()),
            _ => Err(Status::internal(
                "Envoy's ext_proc filter must have request_body_mode: BUFFERED or FULL_DUPLEX_STREAMED",
            )),
        }
    }

    /// In full duplex the proxy keeps no copy of a body, and forwards only what admitd sends back.
    pub(super) fn request_is_duplex(self) -> bool {
        self.request == BodySendMode::FullDuplexStreamed
    }

    pub(super) fn response_is_duplex(self) -> bool {
        self.response == BodySendMode::FullDuplexStreamed
    }

    /// With full duplex in either direction, the proxy lets admitd neither change the modes nor leave early.
    pub(super) fn are_fixed(self) -> bool {
        self.request_is_duplex() || self.response_is_duplex()
    }

    pub(super) fn shows_response_body(self) -> bool {
        self.response != BodySendMode::None
    }
}
