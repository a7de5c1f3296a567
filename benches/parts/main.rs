//! Parts of a call, measured in process: `cargo bench -p admitd-benches [FILTER]`.

mod document;
mod json;
mod policies;

use admitd::object::Value;
use criterion::Criterion;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Outcome {
    let recording = Value::parse(include_str!("../../tests/conformance/cases/policy-benchmark.json"))?;
    let case = recording["cases"].items().first().ok_or("no case")?;
    let (sent, admitted) = (case["request"]["object"].to_json(), &case["expect"]["object"]);
    let mut criterion = Criterion::default().configure_from_args();
    document::measure(&mut criterion, &sent);
    json::measure(&mut criterion, &sent)?;
    policies::measure(&mut criterion, recording["state"].items(), admitted)?;
    criterion.final_summary();
    Ok(())
}
