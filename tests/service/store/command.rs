//! `admitd state`.

use std::fs;

use super::*;
use crate::support::{admitd, list};

/// The exit code, and all that the command wrote. It runs in the server's folder.
pub(super) fn state(server: &Server, arguments: &str) -> (i32, String) {
    let mut command = admitd();
    command.current_dir(server.path("")).env("ADMITD_SERVER", server.address("--admin-listen"));
    let output = command.arg("state").args(arguments.split(' ')).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[tokio::test]
async fn apply_list_and_delete() {
    let server = start().await;
    fs::write(server.path("acme.json"), list(&tenant("acme", 2))).unwrap();
    assert_eq!(state(&server, "apply --dry-run acme.json"), (0, "3 objects would be applied\n".into()));
    assert_eq!(state(&server, "apply -f acme.json"), (0, "3 objects applied at revision 2\n".into()));
    let table = "\
KIND            NAMESPACE  NAME     ORIGIN
ResourceQuota   acme       plan     the store
ServiceAccount  acme       default  the embedded default
";
    assert_eq!(state(&server, "list -n acme"), (0, table.into()));

    fs::write(server.path("bad.yaml"), format!("{}\n---\n{}\n", namespace("good"), namespace("Bad")))
        .unwrap();
    let (code, said) = state(&server, "apply bad.yaml");
    assert!(code == 1 && said.starts_with(r#"admitd: bad.yaml:3: Namespace "Bad": metadata.name"#), "{said}");

    assert_eq!(state(&server, "delete ResourceQuota/plan").0, 1);
    assert_eq!(
        state(&server, "delete resourcequota/plan -n acme"),
        (0, "1 object deleted at revision 3\n".into())
    );
    let (code, said) = state(&server, "delete -f acme.json");
    assert!(
        code == 0 && said.contains(r#"warning: acme.json:1: ResourceQuota "plan": the store has no"#),
        "{said}"
    );
    assert_eq!(stored(&server, "").await.len(), 0);
}

#[tokio::test]
async fn a_backup_is_a_state_file_and_fills_a_new_store() {
    let server = start().await;
    apply(&server, &tenant("acme", 2)).await;
    place(&server, "acme", "a").await;
    let (_, backup) = state(&server, "list --store-only -o yaml");

    let from_file = Launch::new().file("backup.yaml", &backup).flag("--state=backup.yaml");
    let from_file = on(from_file, Path::new("admitd.db")).start().await;
    let restored = start().await;
    fs::write(restored.path("backup.yaml"), &backup).unwrap();
    assert_eq!(state(&restored, "apply --batch-size 2 backup.yaml").0, 0);
    assert_eq!(state(&restored, "list --store-only -o yaml").1, backup);
    for server in [from_file, restored] {
        assert!(place(&server, "acme", "b").await.allowed);
        assert!(!place(&server, "acme", "c").await.allowed);
    }
}
