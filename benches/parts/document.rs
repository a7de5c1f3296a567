//! admitd's document type against serde_json's, in what a request does to it: parse, keep a copy, change, write.

use std::hint::black_box;

use admitd::object::Value;
use criterion::Criterion;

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

pub fn measure(criterion: &mut Criterion, json: &str) {
    criterion
        .benchmark_group("document")
        .bench_function("admitd", |run| run.iter(|| Value::parse(json).map(|pod| admit!(pod))))
        .bench_function("serde_json", |run| {
            run.iter(|| serde_json::from_str(json).map(|pod: serde_json::Value| admit!(pod)))
        });
}
