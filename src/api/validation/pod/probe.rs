//! A container's probes and lifecycle hooks.

use crate::api::validation::{Field, formats};
use crate::object::Value;

const SIGNALS: &str = "ABRT ALRM BUS CHLD CLD CONT FPE HUP ILL INT IO IOT KILL PIPE POLL PROF PWR QUIT SEGV STKFLT \
    STOP SYS TERM TRAP TSTP TTIN TTOU URG USR1 USR2 VTALRM WINCH XCPU XFSZ RTMIN RTMAX";

pub(super) fn validate(container: &Field, spec: &Value) {
    if let Some(lifecycle) = container.given("lifecycle") {
        for hook in ["postStart", "preStop"].into_iter().filter_map(|name| lifecycle.given(name)) {
            handler(&hook, spec);
        }
        if let Some(signal) = lifecycle.given("stopSignal") {
            stop_signal(&signal, &spec["os"]);
        }
    }
    for name in ["livenessProbe", "readinessProbe", "startupProbe"] {
        let Some(probe) = container.given(name) else { continue };
        handler(&probe, spec);
        for count in
            ["initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold"]
        {
            probe.get(count).non_negative();
        }
        let grace = probe.get("terminationGracePeriodSeconds");
        grace.at_least(1, "must be greater than 0");
        if name != "readinessProbe" && probe.get("successThreshold").int() != 1 {
            probe.get("successThreshold").invalid("must be 1");
        } else if name == "readinessProbe" && !grace.is_null() {
            grace.invalid("must not be set for readinessProbes");
        }
    }
}

fn handler(handler: &Field, spec: &Value) {
    let kinds = ["exec", "httpGet", "tcpSocket", "grpc", "sleep"];
    let mut given = kinds.into_iter().filter_map(|kind| Some((kind, handler.given(kind)?)));
    match given.next() {
        None => handler.missing("must specify a handler type"),
        Some(("exec", action)) => _ = action.get("command").require(),
        Some(("httpGet", action)) => http_get(&action),
        Some(("sleep", action)) => {
            let (seconds, grace) =
                (action.get("seconds").int(), spec["terminationGracePeriodSeconds"].as_i64());
            if let Some(grace) = grace.filter(|grace| seconds < 0 || seconds > *grace) {
                let detail = format_args!(
                    "must be non-negative and less than terminationGracePeriodSeconds ({grace})"
                );
                action.invalid_as(seconds, detail);
            }
        }
        Some((_, action)) => action.get("port").port_or_name(),
    }
    given.for_each(|(_, other)| other.forbidden("may not specify more than 1 handler type"));
}

fn http_get(action: &Field) {
    action.get("path").require();
    action.get("port").port_or_name();
    action.get("scheme").one_of(&["HTTP", "HTTPS"]);
    let headers = action.get("httpHeaders");
    for header in headers.items() {
        headers.check_text(header["name"].text(), formats::header_name);
    }
}

fn stop_signal(signal: &Field, os: &Value) {
    match os["name"].as_str() {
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
