//! The plugin flags, and what stops start-up.

use crate::support::{Launch, admitd, list, policy};

/// The names that `admitd plugins` shows as on.
fn enabled(flags: &[&str]) -> Vec<String> {
    let output = admitd().arg("plugins").args(flags).output().unwrap();
    let table = String::from_utf8(output.stdout).unwrap();
    table
        .lines()
        .filter(|row| row.ends_with(" on"))
        .map(|row| row.split_whitespace().nth(1).unwrap().to_owned())
        .collect()
}

#[test]
fn flags_choose_plugins_but_never_their_order() {
    assert_eq!(
        enabled(&["--only-admission-plugins=Priority,NamespaceLifecycle"]),
        ["NamespaceLifecycle", "Priority"]
    );
    let changed = enabled(&[
        "--enable-admission-plugins=AlwaysAdmit",
        "--disable-admission-plugins=NamespaceLifecycle",
    ]);
    assert_eq!((changed[0].as_str(), &changed[1..]), ("AlwaysAdmit", &enabled(&[])[1..]));
}

#[tokio::test]
async fn mistakes_stop_start_up_and_say_why() {
    for (flags, expected) in [
        (
            "--enable-admission-plugins=Priorty",
            r#"unknown admission plugin "Priorty"; did you mean "Priority"?"#,
        ),
        (
            "--disable-admission-plugins=Nonsense",
            r#"--disable-admission-plugins: unknown admission plugin "Nonsense""#,
        ),
        (
            "--enable-admission-plugins=Priority --disable-admission-plugins=Priority",
            r#""Priority" is both enabled and disabled"#,
        ),
        ("--only-admission-plugins=", "names no plugin"),
        ("--enable-admission-plugins=EventRateLimit", "admission plugin EventRateLimit: "),
        ("--feature-gates=Nope=true", "unrecognized feature gate: Nope"),
        ("--state=gone.yaml", "gone.yaml: No such file"),
        ("--state=bad.yaml", "bad.yaml:2: "),
        ("--kubeconfig=gone.yaml", "--kubeconfig gone.yaml: No such file"),
        ("--kubeconfig=bad.yaml", "--kubeconfig bad.yaml: not a kubeconfig"),
        ("--kubeconfig=bad.yaml --in-cluster", "cannot be used with"),
        ("--in-cluster", "--in-cluster: not in a Pod"),
        ("--charge-quota", "needs a cluster for --charge-quota"),
        ("--admission-control-config-file=bad.yaml", "bad.yaml:2: "),
        ("--listen=0.0.0.0:0", "--client-ca-file"),
        ("--listen=unix:bad.yaml", "--listen unix:bad.yaml: Address already in use"),
        ("--tls-cert-file=bad.yaml --tls-private-key-file=bad.yaml", "bad.yaml: holds no readable PEM"),
    ] {
        let said = flags
            .split(' ')
            .fold(Launch::new().file("bad.yaml", "kind: a\nb: c: d\n"), Launch::flag)
            .refusal()
            .await;
        assert!(said.contains(expected), "{flags}: {said}");
    }
}

#[test]
fn the_version_names_the_commit_and_the_releases() {
    let said = String::from_utf8(admitd().arg("--version").output().unwrap().stdout).unwrap();
    let form = r"^admitd \d+\.\d+\.\d+ \(commit \S+; Kubernetes 1\.34, 1\.35(, 1\.\d+)+\)\n$";
    assert!(regex::Regex::new(form).unwrap().is_match(&said), "{said}");
}

#[test]
fn each_command_has_a_man_page() {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join("man/man1");
    assert!(admitd().arg("man").arg(&folder).status().unwrap().success());
    assert!(std::fs::read_to_string(folder.join("admitd-serve.1")).unwrap().contains(r"\-\-listen"));
    let refused = admitd().arg("man").arg(folder.join("admitd.1")).output().unwrap();
    assert_eq!(refused.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("admitd.1: File exists"));
}

#[test]
fn a_dry_run_says_whether_the_state_loads_and_opens_nothing() {
    let home = tempfile::tempdir().unwrap();
    let dry_run = |expression: &str, flag: &str| {
        let state = list(&policy("guard", expression, serde_json::json!({})));
        std::fs::write(home.path().join("state.json"), state).unwrap();
        let flags = ["--state=state.json", "--listen=unix:absent/socket", "--decision-log=log", flag];
        let output = admitd().current_dir(&home).args(["serve", "--dry-run"]).args(flags).output().unwrap();
        assert_eq!(std::fs::read_dir(&home).unwrap().count(), 1);
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    assert_eq!(dry_run("true", "--charge-quota").0, Some(0));
    for (expression, flag, cause) in [
        ("1 +", "--charge-quota", "state.json:1: "),
        ("true", "--enable-admission-plugins=EventRateLimit", "admission plugin EventRateLimit: "),
    ] {
        let (code, said) = dry_run(expression, flag);
        assert!(code == Some(2) && said.contains(cause), "{said}");
    }
}
