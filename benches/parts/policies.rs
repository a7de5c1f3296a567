//! Validate for the benchmark Pod, with ValidatingAdmissionPolicy as the only plugin.

use admitd::Builder;
use admitd::admission::{Ask, Attributes, Operation, Phase};
use admitd::object::Value;
use admitd::plugins::Registry;
use criterion::Criterion;

use crate::Outcome;

/// Copies of the policies and bindings, for resources of their own.
fn for_other_resources(rules: &[Value], copy: usize) -> Outcome<Vec<Value>> {
    let renamed = |name: &Value| Value::from(format!("{}-{copy}", name.text()));
    let change = |rule: &Value| {
        let mut rule = Value::parse(&rule.to_json().replace(r#""pods""#, &format!(r#""others{copy}""#)))?;
        rule["metadata"]["name"] = renamed(&rule["metadata"]["name"]);
        if let Some(policy) = rule["spec"].member_mut("policyName") {
            *policy = renamed(policy);
        }
        Ok(rule)
    };
    rules.iter().map(change).collect()
}

pub fn measure(criterion: &mut Criterion, state: &[Value], pod: &Value) -> Outcome {
    let is_rule = |object: &Value| object["kind"].text().contains("AdmissionPolicy");
    let (rules, plain): (Vec<_>, Vec<_>) = state.iter().cloned().partition(is_rule);
    let others =
        (0..50).map(|copy| for_other_resources(&rules, copy)).collect::<Result<Vec<_>, _>>()?.concat();
    let mut request = Attributes::new(Operation::Create, pod.clone());
    request.user.username = "admin".into();
    request.user.groups = vec!["system:masters".into(), "system:authenticated".into()];
    let mut ask = Ask::default();
    ask.only = Some(Phase::Validate);

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let mut group = criterion.benchmark_group("policies");
    for (name, state) in [
        ("no policy", plain.clone()),
        ("20 policies", [&plain[..], &rules].concat()),
        ("20 policies and 1,000 others", [plain, rules, others].concat()),
    ] {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, state.iter().map(Value::to_json).collect::<String>())?;
        let flags = [
            "--only-admission-plugins=ValidatingAdmissionPolicy".as_ref(),
            "--state".as_ref(),
            file.path().as_os_str(),
        ];
        let engine = runtime.block_on(Builder::new(Registry::built_in()).flags(flags)?.build())?;
        let decide = || runtime.block_on(engine.decide(request.clone(), ask));
        group.bench_function(name, |run| {
            run.iter(|| assert!(decide().is_ok_and(|decision| decision.allowed())))
        });
    }
    Ok(())
}
