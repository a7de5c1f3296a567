//! A container's probes and lifecycle hooks.

use super::spec_of;
use crate::api::validation::table::{Table, optional, required, whole};
use crate::api::validation::{Field, formats};

pub(super) const SCHEMES: &[&str] = &["HTTP", "HTTPS"];
const SIGNALS: &str = "ABRT ALRM BUS CHLD CLD CONT FPE HUP ILL INT IO IOT KILL PIPE POLL PROF PWR QUIT SEGV STKFLT \
    STOP SYS TERM TRAP TSTP TTIN TTOU URG USR1 USR2 VTALRM WINCH XCPU XFSZ RTMIN RTMAX";

/// Of a container.
pub(super) const HOOKS: Table = &[
    optional("lifecycle").members(&[
        optional("postStart").rule(handler),
        optional("preStop").rule(handler),
        optional("stopSignal").rule(stop_signal),
    ]),
    optional("livenessProbe").rule(restarting_probe),
    optional("readinessProbe").rule(readiness_probe),
    optional("startupProbe").rule(restarting_probe),
];

const PROBE: Table = &[
    whole(handler),
    optional("initialDelaySeconds").non_negative(),
    optional("timeoutSeconds").non_negative(),
    optional("periodSeconds").non_negative(),
    optional("successThreshold").non_negative(),
    optional("failureThreshold").non_negative(),
    optional("terminationGracePeriodSeconds").rule(|grace| grace.at_least(1, "must be greater than 0")),
];

const HANDLERS: Table = &[
    optional("exec").members(&[required("command")]),
    optional("httpGet").members(&[
        required("path"),
        whole(port),
        optional("scheme").one_of(SCHEMES),
        optional("httpHeaders").rule(headers),
    ]),
    optional("tcpSocket").rule(port),
    optional("grpc").rule(port),
    optional("sleep").rule(sleep),
];

fn restarting_probe(probe: &Field) {
    probe.apply(PROBE);
    let threshold = probe.get("successThreshold");
    if threshold.int() != 1 {
        threshold.invalid("must be 1");
    }
}

fn readiness_probe(probe: &Field) {
    probe.apply(PROBE);
    let grace = probe.get("terminationGracePeriodSeconds");
    if !grace.is_null() {
        grace.invalid("must not be set for readinessProbes");
    }
}

fn handler(handler: &Field) {
    if !handler.apply_first(HANDLERS, "may not specify more than 1 handler type") {
        handler.missing("must specify a handler type");
    }
}

fn port(action: &Field) {
    action.get("port").port_or_name();
}

fn headers(headers: &Field) {
    for header in headers.items() {
        headers.check_text(header["name"].text(), formats::header_name);
    }
}

fn sleep(action: &Field) {
    let (seconds, grace) =
        (action.get("seconds").int(), spec_of(action)["terminationGracePeriodSeconds"].as_i64());
    if let Some(grace) = grace.filter(|grace| seconds < 0 || seconds > *grace) {
        let detail =
            format_args!("must be non-negative and less than terminationGracePeriodSeconds ({grace})");
        action.invalid_as(seconds, detail);
    }
}

fn stop_signal(signal: &Field) {
    match spec_of(signal)["os"]["name"].as_str() {
        None => signal.forbidden("may not be set for containers with empty `spec.os.name`"),
        Some("windows") => signal.one_of(&["SIGKILL", "SIGTERM"]),
        Some("linux") => {
            let mut names: Vec<_> = (SIGNALS.split(' ').map(|name| format!("SIG{name}")))
                .chain((1..=15).map(|offset| format!("SIGRTMIN+{offset}")))
                .chain((1..=14).map(|offset| format!("SIGRTMAX-{offset}")))
                .collect();
            names.sort_unstable();
            signal.one_of(&names.iter().map(String::as_str).collect::<Vec<_>>());
        }
        Some(_) => {}
    }
}
