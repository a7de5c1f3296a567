//! resource.k8s.io/v1beta1 has a request's `exactly` fields in the request itself, and a device's in `basic`.

use crate::api::defaults::{edit, edit_items};
use crate::object::Value;

pub(super) fn from_v1beta1(object: &mut Value, kind: &str) {
    edit_requests(object, kind, |request| {
        if request["firstAvailable"].is_null() {
            nest(request, "exactly");
        } else {
            request.remove("deviceClassName");
        }
    });
    edit_devices(object, kind, |device| flatten(device, "basic"));
}

pub(super) fn to_v1beta1(object: &mut Value, kind: &str) {
    edit_requests(object, kind, |request| flatten(request, "exactly"));
    edit_devices(object, kind, |device| nest(device, "basic"));
}

fn edit_requests(object: &mut Value, kind: &str, change: fn(&mut Value)) {
    let in_claim_spec =
        |spec: &mut Value| edit(spec, "devices", |claim| edit_items(claim, "requests", change));
    match kind {
        "ResourceClaim" => edit(object, "spec", in_claim_spec),
        "ResourceClaimTemplate" => edit(object, "spec", |template| edit(template, "spec", in_claim_spec)),
        _ => {}
    }
}

fn edit_devices(object: &mut Value, kind: &str, change: fn(&mut Value)) {
    if kind == "ResourceSlice" {
        edit(object, "spec", |spec| edit_items(spec, "devices", change));
    }
}

/// Moves all but the name into a member.
fn nest(item: &mut Value, member: &str) {
    let name = item.remove("name").unwrap_or_default();
    *item = Value::object([("name", name), (member, std::mem::take(item))]);
}

fn flatten(item: &mut Value, member: &str) {
    for (key, value) in item.remove(member).unwrap_or_default().members() {
        item[key.as_str()] = value.clone();
    }
}
