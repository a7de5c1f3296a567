//! The two switches that no flag of `serve` sets. The other tests use real servers, in tests/service.

use crate::admission::{Ask, Attributes, Operation, Outcome};
use crate::engine::{Builder, ChainOptions};
use crate::object::{GroupVersionResource, document};
use crate::plugins::{LEFT_OUT, Registry};
use crate::state::{Origin, Stored};

#[tokio::test]
async fn a_front_can_leave_out_all_calls_and_the_clusters_webhooks() {
    let mut builder = Builder::new(Registry::built_in());
    builder = builder.flags(["--only-admission-plugins=ValidatingAdmissionWebhook"]).unwrap();
    builder.options.settings.leave_out_webhooks = true;
    let assembly = builder.connect().await.unwrap();
    let engines = [true, false]
        .map(|cluster_rules| assembly.engine(&ChainOptions { cluster_rules, ..assembly.whole_chain() }));
    assembly.shared.state.set_ready();
    // Without a version or an address, a call would fail.
    let rules = document!([{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["*"], "resources": ["secrets"]}]);
    let configuration = document!({
        "apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration",
        "metadata": {"name": "c"}, "webhooks": [{"name": "guard.example.com", "rules": rules}],
    });
    assembly.shared.state.store().insert(Stored::new(configuration, Origin::Cluster));

    let secret =
        document!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s", "namespace": "default"}});
    let secrets = GroupVersionResource::new("", "v1", "secrets");
    let expected =
        [(true, ("guard.example.com", Outcome::Skipped, LEFT_OUT)), (false, ("", Outcome::Passed, ""))];
    for (engine, (has_work, step)) in engines.into_iter().map(Result::unwrap).zip(expected) {
        let request = Attributes::new(Operation::Create, secret.clone());
        let decision = engine.decide(request, Ask { explain: true, ..Ask::default() }).await.unwrap();
        let steps: Vec<_> =
            decision.steps.iter().map(|step| (&*step.source, step.outcome, &*step.detail)).collect();
        assert_eq!((decision.allowed(), steps), (true, vec![step]));
        assert_eq!(engine.handles(Operation::Create, Some(&secrets), "").unwrap().validates, has_work);
    }
}
