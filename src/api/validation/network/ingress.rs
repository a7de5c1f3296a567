//! Ingress and IngressClass.

use crate::api::validation::{Field, Rules, Tightened, address, formats};
use crate::object::{Value, syntax};

pub(in crate::api::validation) const RULES: Rules =
    Rules { validate, validate_subresource: status, warn, ..Rules::BUILT_IN };
pub(in crate::api::validation) const CLASS_RULES: Rules = Rules { validate: class, ..Rules::BUILT_IN };

const CLASS_ANNOTATION: &str = "kubernetes.io/ingress.class";

fn validate(ingress: &Field, old: &Value) {
    let spec = ingress.get("spec");
    if spec.count_given(&["rules", "defaultBackend"]) == 0 {
        spec.invalid_as(Value::Null, "either `defaultBackend` or `rules` must be specified");
    }
    if let Some(default) = spec.given("defaultBackend") {
        backend(&default);
    }
    for rule in spec.get("rules").each() {
        let name = rule.get("host");
        if address::parse_ip(name.text()).is_some() {
            name.invalid("must be a DNS name, not an IP address");
        }
        host(&name);
        if let Some(http) = rule.given("http") {
            let paths = || http.get("paths").require().each().for_each(|entry| path(&entry));
            if name.text().contains('*') {
                rule.unless_stored(Tightened::WildcardRule, paths)
            } else {
                paths()
            }
        }
    }
    for tls in spec.get("tls").each() {
        tls.get("hosts").each().for_each(|name| host(&name));
        tls.unless_stored(Tightened::TlsSecret, || {
            _ = tls.get("secretName").check(syntax::dns1123_subdomain)
        });
    }
    let class = spec.get("ingressClassName").check(syntax::dns1123_subdomain);
    if let Some(annotation) = ingress.annotation(CLASS_ANNOTATION).filter(|_| old.is_null())
        && class.as_str().is_some_and(|class| class != annotation)
    {
        let detail = "must match `ingressClassName` when both are specified";
        ingress.get("annotations").get(CLASS_ANNOTATION).invalid_as(annotation, detail);
    }
}

fn host(name: &Field) {
    name.check(if name.text().contains('*') {
        formats::wildcard_subdomain
    } else {
        syntax::dns1123_subdomain
    });
}

fn path(entry: &Field) {
    let (kind, path) = (entry.get("pathType"), entry.get("path"));
    if kind.is_null() {
        return kind.missing("pathType must be specified");
    }
    kind.one_of(&["Exact", "ImplementationSpecific", "Prefix"]);
    let is_literal = matches!(kind.text(), "Exact" | "Prefix");
    if (is_literal || kind.text() == "ImplementationSpecific" && !path.is_null())
        && !path.text().starts_with('/')
    {
        path.invalid("must be an absolute path");
    }
    if is_literal {
        for part in ["//", "/./", "/../", "%2f", "%2F"].into_iter().filter(|part| path.text().contains(part))
        {
            path.invalid(format_args!("must not contain '{part}'"));
        }
        for end in ["/..", "/."].into_iter().filter(|end| path.text().ends_with(end)) {
            path.invalid(format_args!("cannot end with '{end}'"));
        }
    }
    backend(&entry.get("backend"));
}

fn backend(backend: &Field) {
    match (backend.given("resource"), backend.given("service")) {
        (Some(_), Some(_)) => backend.invalid_as("", "cannot set both resource and service backends"),
        (None, None) => backend.invalid_as("", "resource or service backend is required"),
        (Some(resource), None) => reference(&resource),
        (None, Some(service)) => {
            let name = service.get("name").require();
            name.unless_stored(Tightened::ServiceName, || _ = name.check(super::service_name_rule(&name)));
            let port = service.get("port");
            match (port.given("name"), port.given("number")) {
                (Some(_), Some(_)) => backend.invalid_as("", "cannot set both port name & port number"),
                (None, None) => backend.missing("port name or number is required"),
                (Some(given), None) | (None, Some(given)) => given.port_or_name(),
            }
        }
    }
}

fn reference(reference: &Field) {
    reference.get("apiGroup").check(syntax::dns1123_subdomain);
    reference.get("kind").require().check(syntax::path_segment);
    reference.get("name").require().check(syntax::path_segment);
}

fn warn(ingress: &Field, old: &Value) {
    if old.is_null()
        && ingress.annotation(CLASS_ANNOTATION).is_some()
        && ingress["spec"]["ingressClassName"].is_null()
    {
        let advice = "is deprecated, please use 'spec.ingressClassName' instead";
        ingress.warn_in_full(&format_args!("annotation \"{CLASS_ANNOTATION}\" {advice}"));
    }
}

fn status(ingress: &Field, _: &Value) {
    ingress.at("status.loadBalancer.ingress").each().for_each(|entry| super::entry_point(&entry));
    super::warn_of_entry_points(ingress);
}

fn class(class: &Field, old: &Value) {
    let controller = class.at("spec.controller").max_bytes(250);
    formats::domain_prefixed_path(&controller);
    if !old.is_null() {
        controller.immutable(&old["spec"]["controller"]);
    }
    let parameters = class.at("spec.parameters");
    if parameters.is_null() {
        return;
    }
    reference(&parameters);
    parameters.get("scope").one_of(&["Cluster", "Namespace"]);
    let namespace = parameters.get("namespace");
    match parameters["scope"].text() {
        "Namespace" if namespace.is_null() => namespace.missing("`parameters.scope` is set to 'Namespace'"),
        "Namespace" => _ = namespace.check(syntax::dns1123_label),
        "Cluster" => namespace.forbid("`parameters.scope` is set to 'Cluster'"),
        _ => {}
    }
}
