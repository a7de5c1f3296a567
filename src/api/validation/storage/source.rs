//! The sources of a Pod's volumes and of PersistentVolumes, most of which both can have.

use crate::api::validation::{Field, formats, resources};
use crate::object::syntax;

/// Plugins that are deprecated: the field, its name in the warning, and the warning.
const DEPRECATED: &[(&str, &str, &str)] = &[
    ("cephfs", "cephfs", "deprecated in v1.28, non-functional in v1.31+"),
    ("flocker", "flocker", "deprecated in v1.22, non-functional in v1.25+"),
    ("gitRepo", "gitRepo", "deprecated in v1.11, and disabled by default in v1.33+"),
    ("glusterfs", "glusterfs", "deprecated in v1.25, non-functional in v1.26+"),
    ("photonPersistentDisk", "photonPersistentDisk", "deprecated in v1.11, non-functional in v1.16+"),
    ("quobyte", "quobyte", "deprecated in v1.22, non-functional in v1.25+"),
    ("rbd", "rbd", "deprecated in v1.28, non-functional in v1.31+"),
    ("scaleIO", "scaleIO", "deprecated in v1.16, non-functional in v1.22+"),
    ("storageos", "storageOS", "deprecated in v1.22, non-functional in v1.25+"),
];

pub(in crate::api::validation) const HOST_PATH_TYPES: &[&str] =
    &["", "BlockDevice", "CharDevice", "Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket"];

/// Of the sources in `order`, the first that is given counts, and any other is refused. Its shared rules are
/// checked, and then `own_rules`.
pub(in crate::api::validation) fn validate(holder: &Field, order: &[&str], own_rules: &dyn Fn(&str, &Field)) {
    let sources = holder.members().filter(|(_, member)| member.as_map().is_some());
    let places = sources.filter_map(|(name, _)| order.iter().position(|known| name == known));
    let mut given = places.fold(0_u64, |given, place| given | 1 << place);
    if given == 0 {
        return holder.missing("must specify a volume type");
    }
    let mut is_first = true;
    while let Some(name) = order.get(given.trailing_zeros() as usize) {
        given &= given - 1;
        // A PersistentVolume's flexVolume is checked beside any other source.
        if std::mem::take(&mut is_first) || *name == "flexVolume" && order.contains(&"local") {
            let source = holder.get(name);
            let source =
                if *name == "gcePersistentDisk" { source.under(holder, "persistentDisk") } else { source };
            for member in required_members(name) {
                source.get(member).require();
            }
            shared_rules(name, &source);
            own_rules(name, &source);
            continue;
        }
        // Kubernetes spells two of them so.
        let shown = match *name {
            "cephfs" => "cephFS",
            "downwardAPI" => "downwarAPI",
            other => other,
        };
        holder.get(shown).forbidden("may not specify more than 1 volume type");
    }
}

fn required_members(source: &str) -> &'static [&'static str] {
    match source {
        "awsElasticBlockStore" | "cinder" | "portworxVolume" => &["volumeID"],
        "azureDisk" => &["diskName", "diskURI"],
        "azureFile" => &["secretName", "shareName"],
        "cephfs" => &["monitors"],
        "configMap" => &["name"],
        "flexVolume" => &["driver"],
        "gcePersistentDisk" => &["pdName"],
        "gitRepo" => &["repository"],
        "glusterfs" => &["endpoints", "path"],
        "hostPath" | "local" => &["path"],
        "iscsi" => &["targetPortal", "iqn"],
        "nfs" => &["server", "path"],
        "persistentVolumeClaim" => &["claimName"],
        "photonPersistentDisk" => &["pdID"],
        "quobyte" => &["volume"],
        "rbd" => &["monitors", "image"],
        "scaleIO" => &["gateway", "system", "volumeName"],
        "secret" => &["secretName"],
        "storageos" => &["volumeName"],
        "vsphereVolume" => &["volumePath"],
        _ => &[],
    }
}

fn shared_rules(name: &str, source: &Field) {
    match name {
        "awsElasticBlockStore" | "gcePersistentDisk" => source.get("partition").between(1, 255),
        "azureDisk" => azure_disk(source),
        "cinder" => secret_name(source),
        "csi" => formats::driver_name(&source.get("driver")),
        "emptyDir" if resources::amount(&source["sizeLimit"]).sign() < 0 => {
            source.get("sizeLimit").forbidden("SizeLimit field must be a valid resource quantity");
        }
        "fc" => fibre_channel(source),
        "flexVolume" => flex_options(&source.get("options")),
        "flocker" => flocker(source),
        "gitRepo" => _ = source.get("directory").check(formats::descending_path),
        "hostPath" if !source.get("path").is_empty() => {
            source.get("path").check(formats::no_backsteps);
            source.get("type").one_of(HOST_PATH_TYPES);
        }
        "iscsi" => iscsi(source),
        "local" => _ = source.get("path").check(formats::no_backsteps),
        "nfs" if !source["path"].text().starts_with('/') => {
            source.get("path").invalid("must be an absolute path")
        }
        "quobyte" => quobyte(source),
        "storageos" => {
            source.get("volumeName").unless_empty().check(syntax::dns1123_label);
            source.get("volumeNamespace").check(syntax::dns1123_label);
            secret_name(source);
        }
        _ => {}
    }
}

fn secret_name(source: &Field) {
    if let Some(reference) = source.given("secretRef") {
        reference.get("name").require();
    }
}

fn azure_disk(disk: &Field) {
    disk.get("cachingMode").one_of(&["None", "ReadOnly", "ReadWrite"]);
    disk.get("kind").one_of(&["Dedicated", "Managed", "Shared"]);
    let (start, form) = match disk["kind"].text() {
        "Managed" => (
            "/subscriptions/",
            "/subscriptions/{sub-id}/resourcegroups/{group-name}/providers/microsoft.compute/disks/{disk-id}",
        ),
        _ => ("https://", "https://{account-name}.blob.core.windows.net/{container-name}/{disk-name}.vhd"),
    };
    if !disk["diskURI"].text().starts_with(start) {
        disk.get("diskURI").unsupported(&[form]);
    }
}

fn fibre_channel(source: &Field) {
    let targets = source.get("targetWWNs");
    match (targets.is_empty(), source.get("wwids").is_empty()) {
        (true, true) => targets.missing("must specify either targetWWNs or wwids, but not both"),
        (false, false) => targets.invalid("targetWWNs and wwids can not be specified simultaneously"),
        _ => {}
    }
    if !targets.is_empty() {
        source.get("lun").require_that("lun is required if targetWWNs is specified").between(0, 255);
    }
}

fn flex_options(options: &Field) {
    for (key, option) in options.entries() {
        let domain = format!(".{}", key.split('/').next().unwrap_or_default().to_lowercase());
        if domain.ends_with(".kubernetes.io") || domain.ends_with(".k8s.io") {
            option.invalid_as(key, "kubernetes.io and k8s.io namespaces are reserved");
        }
    }
}

fn flocker(source: &Field) {
    let name = source.get("datasetName");
    match (name.is_empty(), source.get("datasetUUID").is_empty()) {
        (true, true) => source.missing("one of datasetName and datasetUUID is required"),
        (false, false) => {
            source.invalid_as("resource", "datasetName and datasetUUID can not be specified simultaneously");
        }
        _ => {}
    }
    if name.text().contains('/') {
        name.invalid("must not contain '/'");
    }
}

fn iscsi(source: &Field) {
    iscsi_name(&source.get("iqn").unless_empty());
    source.get("lun").between(0, 255);
    if source["chapAuthDiscovery"].is_true() || source["chapAuthSession"].is_true() {
        source.get("secretRef").or_missing();
    }
    iscsi_name(&source.get("initiatorName").under(source, "initiatorname"));
}

fn iscsi_name(field: &Field) {
    static FORM: std::sync::LazyLock<Option<regex::Regex>> = std::sync::LazyLock::new(|| {
        let iqn = r"iqn\.[0-9]{4}-[0-9]{2}\.[[:alnum:].-]+:[^,;*&$|[:space:]]+$";
        regex::Regex::new(&format!("^iqn.*{iqn}|^{iqn}|^eui.[[:alnum:]]{{16}}$|^naa.[[:alnum:]]{{32}}$")).ok()
    });
    if field.as_str().is_some_and(|name| FORM.as_ref().is_some_and(|form| !form.is_match(name))) {
        let is_persistent =
            matches!(field.run.api_type.kind.kind.as_str(), "PersistentVolume" | "VolumeAttachment");
        let has_prefix = ["iqn", "eui", "naa"].iter().any(|prefix| field.text().starts_with(prefix));
        field.invalid(format_args!(
            "must be valid format{}",
            if has_prefix || is_persistent { "" } else { " starting with iqn, eui, or naa" }
        ));
    }
}

/// The volume's name becomes part of the name of an iSCSI interface.
pub(in crate::api::validation) fn iscsi_interface(source: &Field, volume_name: &str, at: &Field) {
    if !source["initiatorName"].is_null() && volume_name.len() + 1 + source["targetPortal"].text().len() > 64
    {
        at.invalid(
            "Total length of <volume name>:<iscsi.targetPortal> must be under 64 characters if iscsi.initiatorName \
             is specified.",
        );
    }
}

fn quobyte(source: &Field) {
    const FORM: &str = "must be a host:port pair or multiple pairs separated by commas";
    let registry = source.get("registry");
    let is_pair = |pair: &str| {
        pair.rsplit_once(':')
            .is_some_and(|(host, _)| !host.contains(':') || host.starts_with('[') && host.ends_with(']'))
    };
    if registry.is_empty() {
        registry.missing(FORM);
    } else if source["tenant"].text().len() >= 65 {
        source.get("tenant").missing("must be a UUID and may not exceed a length of 64 characters");
    } else if !registry.text().split(',').all(is_pair) {
        registry.invalid(FORM);
    }
}

pub(in crate::api::validation) fn warn_of_deprecated(holder: &Field) {
    for (name, _) in holder.members() {
        if let Some((_, shown, warning)) = DEPRECATED.iter().find(|(deprecated, ..)| name == deprecated) {
            holder.get(shown).warn(warning);
        }
    }
}
