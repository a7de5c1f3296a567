//! Volumes, claims on them, and the kinds that configure storage.

pub(super) mod claim;
pub(super) mod class;
pub(super) mod csi;
pub(super) mod source;
pub(super) mod volume;

use super::Field;

const ACCESS_MODES: &[&str] = &["ReadOnlyMany", "ReadWriteMany", "ReadWriteOnce", "ReadWriteOncePod"];
const VOLUME_MODES: &[&str] = &["Block", "Filesystem"];
const CLASS_ANNOTATION: &str = "volume.beta.kubernetes.io/storage-class";

fn access_modes(modes: &Field) {
    modes.items().iter().for_each(|mode| modes.with(mode).one_of(ACCESS_MODES));
    let known = modes.items().iter().map(|mode| mode.text()).filter(|mode| ACCESS_MODES.contains(mode));
    let exclusive = known.clone().filter(|mode| *mode == "ReadWriteOncePod").count();
    if 0 < exclusive && exclusive < known.count() {
        modes.forbidden("may not use ReadWriteOncePod with other access modes");
    }
}

fn warn_of_class_annotation(object: &Field) {
    if object.annotation(CLASS_ANNOTATION).is_some() {
        let warning = r#"deprecated since v1.8; use "storageClassName" attribute instead"#;
        object.at("metadata.annotations").key(CLASS_ANNOTATION).warn(warning);
    }
}
