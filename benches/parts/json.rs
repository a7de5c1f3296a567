//! admitd's JSON reader and writer against serde_json's and sonic-rs's, all with admitd's document type.

use admitd::object::Value;
use criterion::Criterion;

use crate::Outcome;

pub fn measure(criterion: &mut Criterion, json: &str) -> Outcome {
    let pod = Value::parse(json)?;
    assert_eq!([&serde_json::from_str::<Value>(json)?, &sonic_rs::from_str(json)?], [&pod; 2]);
    assert_eq!([serde_json::to_string(&pod)?, sonic_rs::to_string(&pod)?], [json; 2]);
    criterion
        .benchmark_group("json")
        .bench_function("read, admitd", |run| run.iter(|| Value::parse(json)))
        .bench_function("read, serde_json", |run| run.iter(|| serde_json::from_str::<Value>(json)))
        .bench_function("read, sonic-rs", |run| run.iter(|| sonic_rs::from_str::<Value>(json)))
        .bench_function("write, admitd", |run| run.iter(|| pod.to_json()))
        .bench_function("write, serde_json", |run| run.iter(|| serde_json::to_string(&pod)))
        .bench_function("write, sonic-rs", |run| run.iter(|| sonic_rs::to_string(&pod)));
    Ok(())
}
