//! Follows a Pod's volume to the CSIDriver that mounts it.

use std::sync::Arc;

use crate::object::{Value, quote};
use crate::plugins::Setup;
use crate::state::{Kind, Reader, Store, Stored};

const CLAIM: Kind = Kind::new("", "v1", "PersistentVolumeClaim", "persistentvolumeclaims");
const VOLUME: Kind = Kind::new("", "v1", "PersistentVolume", "persistentvolumes");
const DRIVER: Kind = Kind::new("storage.k8s.io", "v1", "CSIDriver", "csidrivers");

/// The in-tree volume sources that CSI drivers have taken over, by their path in a PersistentVolume.
const MIGRATED: [(&str, &str); 7] = [
    ("spec.awsElasticBlockStore", "ebs.csi.aws.com"),
    ("spec.azureDisk", "disk.csi.azure.com"),
    ("spec.azureFile", "file.csi.azure.com"),
    ("spec.cinder", "cinder.csi.openstack.org"),
    ("spec.gcePersistentDisk", "pd.csi.storage.gke.io"),
    ("spec.portworxVolume", "pxd.portworx.com"),
    ("spec.vsphereVolume", "csi.vsphere.vmware.com"),
];

pub(super) struct Drivers {
    claims: Reader,
    volumes: Reader,
    drivers: Reader,
}

impl Drivers {
    pub(super) fn new(setup: &Setup) -> Self {
        let sources: Vec<_> = MIGRATED.into_iter().map(|(path, _)| path).chain(["spec.csi.driver"]).collect();
        Self {
            claims: setup.reader_of(CLAIM, &["spec.volumeName"]),
            volumes: setup.reader_of(VOLUME, &sources),
            drivers: setup.reader_of(DRIVER, &["spec.tokenRequests"]),
        }
    }

    /// None for a volume that needs no driver. The error names what is missing on the way.
    pub(super) fn of(
        &self,
        volume: &Value,
        pod: &Value,
        store: &Store,
    ) -> Result<Option<Arc<Stored>>, String> {
        let get = |reader: &Reader, kind: &str, namespace: &str, name: &str| {
            reader.get(store, namespace, name).ok_or_else(|| format!("{kind} {} not found", quote(name)))
        };
        let mut bound = None;
        if let Some(claim) = claim_name(volume, pod) {
            let claim = get(&self.claims, "persistentvolumeclaim", pod.namespace(), &claim)?;
            bound = Some(get(&self.volumes, "persistentvolume", "", claim["spec"]["volumeName"].text())?);
        }
        match driver_name(bound.as_ref().map_or(volume, |bound| &bound["spec"]))? {
            "" => Ok(None),
            name => get(&self.drivers, "csidriver.storage.k8s.io", "", name).map(Some),
        }
    }
}

fn claim_name(volume: &Value, pod: &Value) -> Option<String> {
    if volume["ephemeral"]["volumeClaimTemplate"].is_null() {
        volume["persistentVolumeClaim"]["claimName"].as_str().map(String::from)
    } else {
        Some(format!("{}-{}", pod.name(), volume["name"].text()))
    }
}

/// The driver of an inline volume or of a PersistentVolume's spec, or `""`.
fn driver_name(sources: &Value) -> Result<&str, String> {
    if let Some(kind) =
        sources["azureDisk"]["kind"].as_str().filter(|kind| !kind.eq_ignore_ascii_case("Managed"))
    {
        return Err(format!("kind({kind}) is not supported in csi migration"));
    }
    let ebs = sources["awsElasticBlockStore"]["volumeID"].text();
    if ebs.strip_prefix("aws://").is_some_and(|address| !names_ebs_volume(address)) {
        let cause = format!("Invalid format for AWS volume ({ebs})");
        return Err(format!("failed to translate Kubernetes ID to EBS Volume ID {cause}"));
    }
    let migrated =
        MIGRATED.into_iter().find(|(path, _)| !sources[path.trim_start_matches("spec.")].is_null());
    Ok(migrated.map_or(sources["csi"]["driver"].text(), |(_, driver)| driver))
}

/// Whether an address has the form `ZONE/vol-ID`.
fn names_ebs_volume(address: &str) -> bool {
    let id = address.split_once('/').map_or("", |(_, path)| path.trim_matches('/'));
    id.starts_with("vol-") && !id.contains('/')
}
