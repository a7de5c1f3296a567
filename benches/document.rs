//! admitd's document type against serde_json's, in what a request does to it: parse, keep a copy, change, write.

use std::error::Error;
use std::hint::black_box;

use admitd::object::Value;
use criterion::Criterion;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The two types have the same indexing.
macro_rules! admit {
    ($pod:expr) => {{
        let mut pod = $pod;
        let sent = pod.clone();
        pod["spec"]["priority"] = 0.into();
        pod["metadata"]["annotations"]["changed"] = "yes".into();
        let admitted = pod.clone();
        pod["metadata"]["uid"] = "0".into();
        black_box((&sent, &pod));
        serde_json::to_string(&admitted)
    }};
}

#[expect(clippy::indexing_slicing, reason = "indexing makes what is absent")]
fn main() -> Result<(), Box<dyn Error>> {
    let recording = Value::parse(include_str!("../tests/conformance/cases/policy-benchmark.json"))?;
    let json = recording["cases"].items().first().ok_or("no case")?["request"]["object"].to_json();
    Criterion::default()
        .configure_from_args()
        .bench_function("admitd", |run| run.iter(|| Value::parse(&json).map(|pod| admit!(pod))))
        .bench_function("serde_json", |run| {
            run.iter(|| serde_json::from_str(&json).map(|pod: serde_json::Value| admit!(pod)))
        })
        .final_summary();
    Ok(())
}
