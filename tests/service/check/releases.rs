//! `--kubernetes-version` with several releases.

use serde_json::json;

use super::Folder;
use crate::support::{config_map, list, pod, policy};

#[test]
fn only_what_differs_between_releases_is_reported() {
    // 1.34 drops this field, since its feature is off, and 1.37 keeps it.
    let rule =
        json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]});
    let spec = json!({"matchConstraints": {"resourceRules": [rule]}});
    let state = policy("no-override", "!has(object.spec.hostnameOverride)", spec);
    let mut named = pod("default");
    named["metadata"]["name"] = "named".into();
    named["metadata"]["uid"] = "as-in-a-dump".into();
    named["spec"]["hostnameOverride"] = "host".into();
    let folder = Folder::with([
        ("state.json", list(&state)),
        ("in.json", list(&[config_map("default"), pod("default"), named])),
    ]);

    for flags in ["", "--existing --kinds Pod,ConfigMap"] {
        let done = folder
            .run(&format!("check {flags} --kubernetes-version 1.34,1.37 --state state.json -o json in.json"));
        let report = done.json();
        assert_eq!(
            report["summary"]["comparison"],
            json!({"versions": ["1.34", "1.37"], "differing": 1, "breaking": 1}),
            "{report}"
        );
        let difference = &report["objects"][0]["differences"][0];
        assert_eq!([&difference["from"]["verdict"], &difference["to"]["verdict"]], ["admitted", "denied"]);
        assert!(difference["to"]["onlyHere"][0].as_str().unwrap().contains("no-override"), "{difference}");
        assert_eq!((done.code, report["objects"].as_array().unwrap().len()), (1, 1));
    }
    let back = folder.run("check --kubernetes-version 1.37,1.34 --state state.json in.json");
    assert!(
        back.code == 0 && back.out.ends_with("3 objects: 1 differ, 0 no longer admitted\n"),
        "{}",
        back.out
    );
    let without_policy = folder.run("check --kubernetes-version 1.34,1.37 in.json").out;
    assert!(without_policy.contains("+ spec.hostnameOverride: host"), "{without_policy}");
}
