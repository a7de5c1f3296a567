//! What `--validate=strict` adds to a Review: for the benchmark Pod, and for lists of 1,000 and 10,000 items.

use admitd::Builder;
use admitd::admission::{Ask, Attributes, Operation};
use admitd::object::Value;
use admitd::plugins::Registry;
use criterion::Criterion;

use crate::Outcome;

/// The Pod with this many more volumes, mounts, variables, ports and tolerations.
fn with_lists(pod: &Value, count: i64) -> Outcome<Value> {
    let mut pod = pod.clone();
    let add = |list: &mut Value, item: &str| -> Outcome {
        for number in 10_000..10_000 + count {
            list.make_list().push(Value::parse(&item.replace('#', &number.to_string()))?);
        }
        Ok(())
    };
    add(&mut pod["spec"]["volumes"], r#"{"name":"v#","emptyDir":{}}"#)?;
    add(&mut pod["spec"]["tolerations"], r#"{"key":"k#","operator":"Exists"}"#)?;
    let container = pod["spec"]["containers"].items_mut().first_mut().ok_or("no container")?;
    add(&mut container["volumeMounts"], r#"{"name":"v#","mountPath":"/#"}"#)?;
    add(&mut container["env"], r#"{"name":"E#"}"#)?;
    add(&mut container["ports"], r#"{"name":"p#","containerPort":#,"protocol":"TCP"}"#)?;
    Ok(pod)
}

pub fn measure(criterion: &mut Criterion, pod: &Value) -> Outcome {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let mut group = criterion.benchmark_group("validation");
    for (name, pod) in [
        ("1,000 items a list", with_lists(pod, 1_000)?),
        ("10,000 items a list", with_lists(pod, 10_000)?),
        ("the Pod", pod.clone()),
    ] {
        let request = Attributes::new(Operation::Create, pod);
        for mode in ["--validate=ignore", "--validate=strict"] {
            let builder =
                Builder::new(Registry::built_in()).flags(["--only-admission-plugins=AlwaysAdmit", mode])?;
            let engine = runtime.block_on(builder.build())?;
            let decide = || runtime.block_on(engine.decide(request.clone(), Ask::default()));
            group.bench_function(format!("{name}, {mode}"), |run| {
                run.iter(|| assert!(decide().is_ok_and(|decision| decision.allowed())))
            });
        }
    }
    Ok(())
}
