//! Plain containers.

use super::shape::{all_items, all_members, is, is_between, is_one_of, is_text, only};
use crate::api::validation::address::PROTOCOLS;
use crate::api::validation::pod::container::{MESSAGE_POLICIES, PULL_POLICIES};
use crate::api::validation::pod::environment::{self, FIELDS_FOR_VARIABLES};
use crate::api::validation::pod::probe::SCHEMES;
use crate::api::validation::pod::security::{GROUP_CHANGE_POLICIES, MAX_ID};
use crate::api::validation::resources::{amount, may_have_fraction};
use crate::api::validation::{Field, Seen, formats};
use crate::object::Value;
use crate::object::syntax::{dns1123_label, dns1123_subdomain};

/// What a spec has had so far.
#[derive(Default)]
pub(super) struct Met<'v> {
    pub(super) volumes: Seen<&'v str>,
    containers: Seen<&'v str>,
    port_names: Seen<&'v str>,
    port_numbers: Seen<i64>,
}

pub(super) fn is_plain<'v>(container: &'v Value, may_probe: bool, met: &mut Met<'v>, pod: &Field) -> bool {
    let mut required = 0;
    let passes = all_members(container, |name, value| {
        let mut require = |passes| {
            required += 1;
            passes
        };
        match name {
            "name" => require(is(value, dns1123_label) && met.containers.insert(value.text())),
            "image" => require(is(value, formats::unpadded)),
            "imagePullPolicy" => require(is_one_of(value, PULL_POLICIES)),
            "terminationMessagePolicy" => require(is_one_of(value, MESSAGE_POLICIES)),
            "args" | "command" | "terminationMessagePath" | "workingDir" => true,
            "env" => variables(value, pod),
            "envFrom" => pod.finds_nothing(value, environment::sources_of_variables),
            "livenessProbe" | "readinessProbe" | "startupProbe" => may_probe && probe(value),
            "ports" => all_items(value, &mut |it| port(it, met)),
            "resources" => resources(value),
            "securityContext" => security(value),
            "volumeMounts" => mounts(value, &met.volumes),
            _ => false,
        }
    });
    passes && required == 4
}

fn variables(variables: &Value, pod: &Field) -> bool {
    let mut names = Seen::default();
    all_items(variables, &mut |variable| {
        only(variable, &["name", "value", "valueFrom"]).is_some_and(|[name, value, source]| {
            is(name, formats::variable_name)
                && names.insert(name.text())
                && (source.is_null() || value.is_null() && value_from(source, pod))
        })
    })
}

fn value_from(source: &Value, pod: &Field) -> bool {
    source.members().count() == 1
        && all_members(source, |kind, reference| match kind {
            "configMapKeyRef" | "secretKeyRef" => only(reference, &["key", "name", "optional"])
                .is_some_and(|[key, name, _]| is(key, formats::config_key) && is(name, dns1123_subdomain)),
            "fieldRef" => only(reference, &["apiVersion", "fieldPath"]).is_some_and(|[version, path]| {
                is_one_of(version, &["v1"]) && is_one_of(path, FIELDS_FOR_VARIABLES)
            }),
            "resourceFieldRef" => {
                pod.finds_nothing(reference, |it| environment::resource_reference(it, false))
            }
            _ => false,
        })
}

fn port<'v>(port: &'v Value, met: &mut Met<'v>) -> bool {
    only(port, &["containerPort", "name", "protocol"]).is_some_and(|[number, name, protocol]| {
        is_between(number, 1, 65535)
            && met.port_numbers.insert(number.as_i64().unwrap_or_default())
            && (name.is_null() || is(name, formats::port_name) && met.port_names.insert(name.text()))
            && is_one_of(protocol, PROTOCOLS)
    })
}

fn probe(probe: &Value) -> bool {
    let is_port = |port| is_between(port, 1, 65535) || is(port, formats::port_name);
    let mut handlers = 0;
    let passes = all_members(probe, |name, value| {
        handlers += usize::from(value.as_map().is_some());
        match name {
            "exec" => !value["command"].items().is_empty(),
            "httpGet" => only(value, &["path", "port", "scheme"]).is_some_and(|[path, port, scheme]| {
                is_text(path) && is_port(port) && is_one_of(scheme, SCHEMES)
            }),
            "tcpSocket" | "grpc" => is_port(&value["port"]),
            "failureThreshold"
            | "initialDelaySeconds"
            | "periodSeconds"
            | "successThreshold"
            | "timeoutSeconds" => is_between(value, 0, i64::MAX),
            _ => false,
        }
    });
    passes && handlers == 1 && is_between(&probe["successThreshold"], 1, 1)
}

fn resources(resources: &Value) -> bool {
    let amounts = |list: &Value, limits: &Value| {
        list.is_null()
            || all_members(list, |name, value| {
                let is_bytes = matches!(name, "memory" | "ephemeral-storage");
                let limit = &limits[name];
                (name == "cpu" || is_bytes && !may_have_fraction(value))
                    && is_amount(value)
                    && (limit.is_null() || amount(value) <= amount(limit))
            })
    };
    only(resources, &["limits", "requests"])
        .is_some_and(|[limits, requests]| amounts(limits, &Value::Null) && amounts(requests, limits))
}

/// A quantity that is not negative.
pub(super) fn is_amount(value: &Value) -> bool {
    value.text().as_bytes().first().is_some_and(u8::is_ascii_digit)
}

/// Of a container or of a Pod.
pub(super) fn security(context: &Value) -> bool {
    all_members(context, |name, value| match name {
        "allowPrivilegeEscalation" | "readOnlyRootFilesystem" | "runAsNonRoot" => true,
        "capabilities" => !value["add"].items().iter().any(|name| name.text() == "CAP_SYS_ADMIN"),
        "fsGroup" | "runAsGroup" | "runAsUser" => is_between(value, 0, MAX_ID),
        "fsGroupChangePolicy" => is_one_of(value, GROUP_CHANGE_POLICIES),
        "privileged" => !value.is_true(),
        "seccompProfile" => only(value, &["type"]).is_some_and(|[kind]| is_one_of(kind, &["RuntimeDefault"])),
        _ => false,
    })
}

fn mounts(mounts: &Value, volumes: &Seen<&str>) -> bool {
    let mut paths = Seen::default();
    all_items(mounts, &mut |mount| {
        only(mount, &["mountPath", "name", "readOnly", "subPath"]).is_some_and(|[path, name, _, sub_path]| {
            is_text(path)
                && paths.insert(path.text())
                && volumes.contains(&name.text())
                && (sub_path.is_null() || is(sub_path, formats::descending_path))
        })
    })
}
