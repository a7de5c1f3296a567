//! What each built-in kind's registry does to a new or changed object.

use super::{content_differs, metadata, pod, restore, service};
use crate::api::ApiType;
use crate::api::defaults::{self, TEMPLATE_GENERATION, edit, edit_items, now, set};
use crate::object::{Map, Value, document};

pub(super) fn counts_generations(api_type: &ApiType) -> bool {
    let kind = api_type.kind.kind.as_str();
    match api_type.kind.group.as_str() {
        _ if api_type.is_custom() => true,
        "" => matches!(kind, "Pod" | "PodTemplate" | "ReplicationController"),
        "apps" => kind != "ControllerRevision",
        "networking.k8s.io" => matches!(kind, "Ingress" | "IngressClass" | "NetworkPolicy"),
        "resource.k8s.io" => matches!(kind, "DeviceClass" | "DeviceTaintRule" | "ResourceSlice"),
        "admissionregistration.k8s.io"
        | "apiextensions.k8s.io"
        | "batch"
        | "discovery.k8s.io"
        | "flowcontrol.apiserver.k8s.io"
        | "policy" => true,
        _ => false,
    }
}

pub(super) fn starts_generation(api_type: &ApiType, object: &Value, old_object: &Value) -> bool {
    let metadata_differs = |name: &str| object["metadata"][name] != old_object["metadata"][name];
    match built_in_kind(api_type) {
        "Deployment" if metadata_differs("annotations") => true,
        "EndpointSlice" if metadata_differs("labels") => true,
        "CSIDriver" => content_differs(object, old_object),
        _ => counts_generations(api_type) && content_differs(object, old_object),
    }
}

fn built_in_kind(api_type: &ApiType) -> &str {
    if api_type.is_custom() { "" } else { &api_type.kind.kind }
}

pub(super) fn create(api_type: &ApiType, object: &mut Value) {
    let kind = built_in_kind(api_type);
    if !matches!(kind, "Node" | "Pod" | "ServiceCIDR") && api_type.has_status() {
        object["status"] = api_type.empty_status();
    }
    match kind {
        "Pod" => pod::create(object, api_type.release),
        "Service" => service::allocate(object),
        "LimitRange" if object.name().is_empty() => {
            object["metadata"]["name"] = object["metadata"]["uid"].clone()
        }
        "Job" => select_own_pods(object),
        "Namespace" => {
            defaults::namespace(object);
            if !object["spec"]["finalizers"].items().iter().any(|name| name.text() == "kubernetes") {
                object["spec"]["finalizers"].make_list().push("kubernetes".into());
            }
        }
        "DaemonSet" if template_generation(object) < 1 => set_template_generation(object, 1),
        "PersistentVolume" => object["status"]["lastPhaseTransitionTime"] = now(),
        "PersistentVolumeClaim" => {
            object["status"] = Map::new().into();
            edit(object, "spec", |spec| mirror_data_source(spec, &Value::Null));
        }
        "ServiceAccount" => keep_secret_names(object),
        "Node" => edit(object, "spec", |spec| set(spec, "configSource", Value::Null)),
        "PriorityClass" => object["metadata"]["generation"] = 1.into(),
        "CustomResourceDefinition" => record_storage_version(object),
        "APIService" if object["spec"]["service"].is_null() => {
            object["status"]["conditions"] = document!([{
                "type": "Available", "status": "True", "lastTransitionTime": now(),
                "reason": "Local", "message": "Local APIServices are always available",
            }]);
        }
        "EndpointSlice" => {
            edit_items(object, "endpoints", |endpoint| set(endpoint, "deprecatedTopology", Value::Null))
        }
        _ => {}
    }
}

/// The status is already restored.
pub(super) fn update(api_type: &ApiType, object: &mut Value, old_object: &Value) {
    match built_in_kind(api_type) {
        "Pod" => pod::update(object, old_object, api_type.release),
        "Service" => service::update(object, old_object),
        "Namespace" => restore(&mut object["spec"], &old_object["spec"], &["finalizers"]),
        "CertificateSigningRequest" => restore(object, old_object, &["spec"]),
        "DaemonSet" => {
            let changed = object["spec"]["template"] != old_object["spec"]["template"];
            set_template_generation(object, template_generation(old_object).saturating_add(changed.into()));
        }
        "PersistentVolumeClaim" => edit(object, "spec", |spec| mirror_data_source(spec, &old_object["spec"])),
        "ServiceAccount" => keep_secret_names(object),
        "CustomResourceDefinition" => record_storage_version(object),
        "EndpointSlice" if object["endpoints"] != old_object["endpoints"] => {
            edit_items(object, "endpoints", |endpoint| set(endpoint, "deprecatedTopology", Value::Null));
        }
        _ => {}
    }
}

pub(super) fn update_subresource(
    api_type: &ApiType,
    object: &mut Value,
    old_object: &Value,
    subresource: &str,
) {
    match (built_in_kind(api_type), subresource) {
        ("", "status") => {
            let status = object["status"].clone();
            let managed_fields = object["metadata"]["managedFields"].clone();
            *object = old_object.clone();
            set(object, "status", status);
            set(&mut object["metadata"], "managedFields", managed_fields);
        }
        ("Pod", _) => pod::update_subresource(object, old_object, subresource, api_type.release),
        ("Namespace", "finalize") => restore(object, old_object, &["status"]),
        ("CertificateSigningRequest", _) => certificate_request_status(object, old_object, subresource),
        (kind, "status") => {
            restore(object, old_object, &["spec"]);
            match kind {
                "Deployment" => restore(&mut object["metadata"], &old_object["metadata"], &["labels"]),
                "PersistentVolume" => time_phase(&mut object["status"], &old_object["status"]),
                "APIService"
                | "CustomResourceDefinition"
                | "FlowSchema"
                | "PodCertificateRequest"
                | "PriorityLevelConfiguration"
                | "ResourceClaim"
                | "ServiceCIDR"
                | "StorageVersion"
                | "StorageVersionMigration"
                | "ValidatingAdmissionPolicy"
                | "VolumeAttachment" => {
                    metadata::restore_all(object, old_object);
                }
                _ => {}
            }
        }
        _ => {}
    }
}

fn template_generation(daemon_set: &Value) -> i64 {
    daemon_set.annotation(TEMPLATE_GENERATION).and_then(|text| text.parse().ok()).unwrap_or_default()
}

fn set_template_generation(daemon_set: &mut Value, generation: i64) {
    daemon_set["metadata"]["annotations"][TEMPLATE_GENERATION] = generation.to_string().into();
}

/// Labels a Job's template with the Job's name and uid, and selects by the uid.
fn select_own_pods(job: &mut Value) {
    if job["spec"]["manualSelector"].is_true() {
        return;
    }
    let (name, uid) = (Value::from(job.name()), job["metadata"]["uid"].clone());
    let labels = &mut job["spec"]["template"]["metadata"]["labels"];
    for prefix in ["", "batch.kubernetes.io/"] {
        defaults::fill(labels, &format!("{prefix}job-name"), name.clone());
        defaults::fill(labels, &format!("{prefix}controller-uid"), uid.clone());
    }
    defaults::fill(&mut job["spec"]["selector"]["matchLabels"], "batch.kubernetes.io/controller-uid", uid);
}

/// `dataSource` holds only claims and snapshots; it and `dataSourceRef` fill each other.
fn mirror_data_source(spec: &mut Value, old_spec: &Value) {
    let (source, reference) = (spec["dataSource"].clone(), spec["dataSourceRef"].clone());
    if reference.is_null() && !source.is_null() {
        let supported = matches!(
            (source["apiGroup"].text(), source["kind"].text()),
            ("", "PersistentVolumeClaim") | ("snapshot.storage.k8s.io", "VolumeSnapshot")
        );
        if supported || !old_spec["dataSource"].is_null() {
            spec["dataSourceRef"] = source;
        } else {
            spec.remove("dataSource");
        }
    } else if source.is_null() && !reference.is_null() && reference["namespace"].text().is_empty() {
        spec["dataSource"] = reference;
        spec["dataSource"].remove("namespace");
    }
}

fn keep_secret_names(account: &mut Value) {
    edit_items(account, "secrets", |reference| reference.make_map().retain(|field, _| field == "name"));
}

fn record_storage_version(crd: &mut Value) {
    let storage = crd["spec"]["versions"].items().iter().find(|version| version["storage"].is_true());
    if let Some(name) = storage.map(|version| version["name"].clone())
        && !crd["status"]["storedVersions"].items().contains(&name)
    {
        crd["status"]["storedVersions"].make_list().push(name);
    }
}

fn time_phase(status: &mut Value, old_status: &Value) {
    let (given, old) = (&status["lastPhaseTransitionTime"], &old_status["lastPhaseTransitionTime"]);
    if status["phase"] == old_status["phase"] {
        if given.is_null() {
            restore(status, old_status, &["lastPhaseTransitionTime"]);
        }
    } else if given.is_null() || given == old {
        status["lastPhaseTransitionTime"] = now();
    }
}

/// Only `approval` may decide on a request, and it may write nothing but conditions.
fn certificate_request_status(request: &mut Value, old_request: &Value, subresource: &str) {
    restore(request, old_request, &["spec"]);
    let old_conditions = old_request["status"]["conditions"].items();
    let mut conditions = request["status"]["conditions"].items().to_vec();
    if subresource == "approval" {
        restore(request, old_request, &["status"]);
    } else {
        let is_decision = |condition: &Value| matches!(condition["type"].text(), "Approved" | "Denied");
        let mut decisions = old_conditions.iter().filter(|old| is_decision(old)).cloned();
        for condition in conditions.iter_mut().filter(|condition| is_decision(condition)) {
            *condition = decisions.next().unwrap_or_default();
        }
        conditions.retain(|condition| !condition.is_null());
        conditions.extend(decisions);
    }
    let state = |condition: &Value| (condition["type"].to_text(), condition["status"].to_text());
    let since: foldhash::HashMap<_, _> =
        old_conditions.iter().map(|old| (state(old), &old["lastTransitionTime"])).collect();
    for condition in &mut conditions {
        let since = since.get(&state(condition)).filter(|time| !time.is_null());
        defaults::fill(condition, "lastTransitionTime", since.map_or_else(now, |time| (*time).clone()));
        defaults::fill(condition, "lastUpdateTime", now());
    }
    set(
        &mut request["status"],
        "conditions",
        if conditions.is_empty() { Value::Null } else { conditions.into() },
    );
}
