//! What is refused must stay refused, also for a certificate that webpki sees a copy of.

use std::time::Duration;

use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, ExtendedKeyUsagePurpose, GeneralSubtree, IsCa,
    KeyPair, NameConstraints, date_time_ymd,
};
use rustls::pki_types::{CertificateDer, UnixTime};

use super::{IdentityError, Roots, identity};

type Change = fn(&mut CertificateParams);
type Issuer = CertifiedIssuer<'static, KeyPair>;

const UNFIT: [Change; 3] = [
    |params| params.not_after = date_time_ymd(2019, 1, 1),
    |params| params.not_before = date_time_ymd(2021, 1, 1),
    |params| params.extended_key_usages = vec![ExtendedKeyUsagePurpose::CodeSigning],
];

/// Marked `CA:TRUE`, as `openssl req -x509` does.
fn params(change: Change) -> CertificateParams {
    let mut params = CertificateParams::new(["hook.test".into()]).unwrap();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    change(&mut params);
    params
}

fn self_signed(change: Change) -> Issuer {
    CertifiedIssuer::self_signed(params(change), KeyPair::generate().unwrap()).unwrap()
}

fn signed(issuer: &Issuer, change: Change) -> CertificateDer<'static> {
    params(change).signed_by(&KeyPair::generate().unwrap(), issuer).unwrap().into()
}

/// Whether it is taken from the server of this name, and from a client.
fn accepts(root: &Issuer, shown: &CertificateDer, name: &str) -> (bool, bool) {
    let roots = Roots::new(vec![root.der().clone()]);
    let in_2020 = UnixTime::since_unix_epoch(Duration::from_secs(1_600_000_000));
    let as_server = roots.verify_server(shown, &[], &name.try_into().unwrap(), in_2020);
    (as_server.is_ok(), roots.verify_client(shown, &[], in_2020).is_ok())
}

#[test]
fn a_root_serves_for_its_own_name_time_and_purpose_only() {
    let root = self_signed(|_| {});
    assert_eq!(accepts(&root, root.der(), "hook.test"), (true, true));
    assert_eq!(accepts(&root, root.der(), "other.test"), (false, true));
    assert_eq!(accepts(&root, self_signed(|_| {}).der(), "hook.test"), (false, false));
    for unfit in UNFIT.map(self_signed) {
        assert_eq!(accepts(&unfit, unfit.der(), "hook.test"), (false, false));
    }
}

#[test]
fn a_leaf_that_is_marked_as_an_authority_gets_every_other_check() {
    let root = self_signed(|_| {});
    let leaf = signed(&root, |_| {});
    assert_eq!(accepts(&root, &leaf, "hook.test"), (true, true));
    assert_eq!(accepts(&root, &leaf, "other.test"), (false, true));
    assert_eq!(accepts(&self_signed(|_| {}), &leaf, "hook.test"), (false, false));
    for change in UNFIT {
        assert_eq!(accepts(&root, &signed(&root, change), "hook.test"), (false, false));
    }

    let constrained = self_signed(|params| {
        let permitted_subtrees = vec![GeneralSubtree::DnsName("other.test".into())];
        params.name_constraints = Some(NameConstraints { permitted_subtrees, excluded_subtrees: Vec::new() });
    });
    assert_eq!(accepts(&constrained, &signed(&constrained, |_| {}), "hook.test"), (false, false));
}

#[test]
fn no_byte_of_such_a_leaf_can_be_changed() {
    let root = self_signed(|_| {});
    let leaf = signed(&root, |_| {});
    for position in 0..leaf.len() {
        let mut changed = leaf.to_vec();
        changed[position] ^= 0xff;
        assert_eq!(accepts(&root, &changed.into(), "hook.test"), (false, false), "byte {position}");
    }
}

#[test]
fn a_fault_of_an_identity_is_laid_on_the_right_half() {
    let own = self_signed(|_| {});
    let fault = |certificate: &str, key: &str| identity(certificate.as_bytes(), key.as_bytes()).err();
    let key = own.key().serialize_pem();
    assert_eq!(fault(&own.pem(), &key), None);
    assert_eq!(fault(&key, &key), Some(IdentityError::Certificate));
    assert_eq!(fault(&own.pem(), &own.pem()), Some(IdentityError::NoKey));
    assert_eq!(fault(&self_signed(|_| {}).pem(), &key), Some(IdentityError::Mismatch));
}
