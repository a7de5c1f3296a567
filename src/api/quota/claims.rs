//! What PersistentVolumeClaims and ResourceClaims count for, in all and by class.

use smol_str::format_smolstr;

use crate::api::claim::storage_class;
use crate::api::resources::{ResourceList, add_to, raise_to};
use crate::object::{Quantity, Value};

const STORAGE: &str = "requests.storage";
const CLAIMS: &str = "persistentvolumeclaims";
const OF_STORAGE_CLASS: &str = ".storageclass.storage.k8s.io/";
pub(super) const DEVICES_OF_CLASS: &str = ".deviceclass.resource.k8s.io/devices";
/// The most devices that one claim can be given, and so the price of asking for all.
const ALL_DEVICES: i64 = 32;

pub(super) fn measures_storage(name: &str) -> bool {
    name == STORAGE || matches!(name.rsplit_once(OF_STORAGE_CLASS), Some((_, STORAGE | CLAIMS)))
}

pub(super) fn add_storage_usage(claim: &Value, usage: &mut ResourceList) {
    let storage = |list: &Value| Quantity::from_value(list.member("storage")?).ok();
    // After an expansion that failed, the volume may be larger than the request.
    let size = storage(&claim["spec"]["resources"]["requests"]).map(|requested| {
        let allocated = storage(&claim["status"]["allocatedResources"]).unwrap_or(requested);
        allocated.max(requested).round_up_to_whole()
    });
    usage.extend(size.map(|size| (STORAGE.into(), size)));
    let class = storage_class(claim);
    if !class.is_empty() {
        usage.insert(format_smolstr!("{class}{OF_STORAGE_CLASS}{CLAIMS}"), 1.into());
        usage.extend(size.map(|size| (format_smolstr!("{class}{OF_STORAGE_CLASS}{STORAGE}"), size)));
    }
}

/// Of a request's alternatives, the largest of each class counts.
pub(super) fn add_device_usage(claim: &Value, usage: &mut ResourceList) {
    for request in claim["spec"]["devices"]["requests"].items() {
        let alternatives = match request["firstAvailable"].items() {
            // In v1beta1 the fields of `exactly` are the request's own.
            [] => std::slice::from_ref(request.member("exactly").unwrap_or(request)),
            alternatives => alternatives,
        };
        let mut worst = ResourceList::new();
        for wish in alternatives {
            let devices = match wish["allocationMode"].text() {
                "All" => ALL_DEVICES,
                "ExactCount" | "" => wish["count"].as_i64().unwrap_or(1),
                _ => 0,
            };
            let name = format_smolstr!("{}{DEVICES_OF_CLASS}", wish["deviceClassName"].text());
            raise_to(&mut worst, &name, devices.into());
        }
        worst.iter().for_each(|(name, devices)| add_to(usage, name, *devices));
    }
}
