//! Validate for the benchmark Pod, with ValidatingAdmissionPolicy as the only plugin.

use std::error::Error;

use admitd::Builder;
use admitd::admission::{Ask, Attributes, Operation, Phase};
use admitd::object::Value;
use admitd::plugins::Registry;
use criterion::Criterion;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Copies of the policies and bindings, for resources of their own.
fn for_other_resources(rules: &[Value], copy: usize) -> Result<Vec<Value>, Box<dyn Error>> {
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

fn main() -> Result<(), Box<dyn Error>> {
    let recording = Value::parse(include_str!("../tests/conformance/cases/policy-benchmark.json"))?;
    let is_rule = |object: &Value| object["kind"].text().contains("AdmissionPolicy");
    let (rules, plain): (Vec<_>, Vec<_>) = recording["state"].items().iter().cloned().partition(is_rule);
    let others =
        (0..50).map(|copy| for_other_resources(&rules, copy)).collect::<Result<Vec<_>, _>>()?.concat();
    let pod = recording["cases"].items().first().ok_or("no case")?["expect"]["object"].clone();
    let mut request = Attributes::new(Operation::Create, pod);
    request.user.username = "admin".into();
    request.user.groups = vec!["system:masters".into(), "system:authenticated".into()];
    let mut ask = Ask::default();
    ask.only = Some(Phase::Validate);

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let mut criterion = Criterion::default().configure_from_args();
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
        criterion.bench_function(name, |run| {
            run.iter(|| assert!(decide().is_ok_and(|decision| decision.allowed())))
        });
    }
    criterion.final_summary();
    Ok(())
}
