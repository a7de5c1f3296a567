use super::*;
use crate::api::validation::pod::{create, template_spec};
use crate::api::validation::run::Run;
use crate::api::{KubernetesVersion, Release};
use crate::cel::Pace;
use crate::object::{GroupVersionKind, document};

/// With every member that a plain spec may have.
fn pod() -> Value {
    let probe = |kind: &str, handler: Value| {
        let mut probe = document!({"failureThreshold": 3, "initialDelaySeconds": 0, "periodSeconds": 5,
            "successThreshold": 1, "timeoutSeconds": 1});
        probe[kind] = handler;
        probe
    };
    let container = |name: &str| document!({"name": name, "image": "web:1", "imagePullPolicy": "Always", "terminationMessagePolicy": "File"});
    let mut app = document!({
        "name": "app", "image": "web:1", "imagePullPolicy": "Never", "terminationMessagePolicy": "File",
        "args": ["a"], "command": ["a"], "terminationMessagePath": "/log", "workingDir": "/",
        "envFrom": [{"secretRef": {"name": "all"}}],
        "ports": [{"containerPort": 80, "name": "http", "protocol": "TCP"}, {"containerPort": 81, "name": "b", "protocol": "UDP"}],
        "resources": {"limits": {"cpu": "1", "memory": "1Gi"}, "requests": {"cpu": "5m", "ephemeral-storage": "1Mi", "memory": "2Mi"}},
        "volumeMounts": [{"name": "data", "mountPath": "/a", "readOnly": true, "subPath": "a"}, {"name": "tmp", "mountPath": "/b"}],
    });
    app["env"] = document!([
        {"name": "A", "value": "a"},
        {"name": "B", "valueFrom": {"configMapKeyRef": {"key": "b", "name": "b", "optional": true}}},
        {"name": "C", "valueFrom": {"secretKeyRef": {"key": "c", "name": "c"}}},
        {"name": "D", "valueFrom": {"fieldRef": {"apiVersion": "v1", "fieldPath": "status.podIP"}}},
        {"name": "E", "valueFrom": {"resourceFieldRef": {"divisor": "1", "resource": "limits.cpu"}}},
    ]);
    app["securityContext"] = document!({"allowPrivilegeEscalation": false, "capabilities": {"add": ["KILL"]},
        "privileged": false, "readOnlyRootFilesystem": true, "runAsGroup": 1, "runAsUser": 1});
    app["livenessProbe"] = probe("httpGet", document!({"path": "/", "port": "http", "scheme": "HTTP"}));
    app["readinessProbe"] = probe("tcpSocket", document!({"port": 80}));
    app["startupProbe"] = probe("exec", document!({"command": ["a"]}));
    let mut side = container("side");
    side["ports"] = document!([{"containerPort": 82, "name": "c", "protocol": "TCP"}]);
    side["livenessProbe"] = probe("grpc", document!({"port": 82}));
    let mut spec = document!({
        "automountServiceAccountToken": true, "dnsPolicy": "Default", "enableServiceLinks": true,
        "imagePullSecrets": [{"name": "a"}, {"name": "b"}], "nodeName": "a", "nodeSelector": {"disk": "ssd"},
        "preemptionPolicy": "Never", "priority": 0, "priorityClassName": "a", "restartPolicy": "Never",
        "schedulerName": "a", "serviceAccount": "a", "serviceAccountName": "a", "terminationGracePeriodSeconds": 0,
        "securityContext": {"fsGroup": 1, "fsGroupChangePolicy": "Always", "runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}},
    });
    spec["affinity"]["podAffinity"][affinity::REQUIRED] =
        document!([{"labelSelector": {}, "topologyKey": "zone"}]);
    spec["containers"] = vec![app, side].into();
    spec["initContainers"] = vec![container("init")].into();
    spec["tolerations"] = document!([
        {"effect": "NoExecute", "key": "a", "operator": "Exists", "tolerationSeconds": 1},
        {"effect": "NoSchedule", "key": "b", "operator": "Equal", "value": "b"},
    ]);
    let constraint = |key: &str| document!({"labelSelector": {"matchLabels": {"a": "a"}}, "maxSkew": 1, "topologyKey": key, "whenUnsatisfiable": "DoNotSchedule"});
    spec["topologySpreadConstraints"] = vec![constraint("zone"), constraint("rack")].into();
    spec["volumes"] = document!([
        {"name": "data", "persistentVolumeClaim": {"claimName": "a"}},
        {"name": "tmp", "emptyDir": {"medium": "Memory", "sizeLimit": "1Mi"}},
        {"name": "a", "configMap": {"defaultMode": 420, "name": "a", "items": [{"key": "a", "path": "a"}, {"key": "b", "path": "b"}]}},
        {"name": "b", "secret": {"defaultMode": 420, "optional": true, "secretName": "b"}},
        {"name": "c", "hostPath": {"path": "/c", "type": ""}},
        {"name": "token", "projected": *TOKEN_PROJECTION},
    ]);
    Value::object([("metadata", document!({"annotations": {"a": "a"}})), ("spec", spec)])
}

const ODD_TEXTS: &[&str] = &[
    "",
    " a",
    "A",
    "a/b",
    "..",
    "/a",
    "a=b",
    "a.b",
    "-1",
    "0",
    "1m",
    "2Gi",
    "None",
    "Localhost",
    "Unconfined",
    "Exists",
    "CAP_SYS_ADMIN",
    "beta.kubernetes.io/os",
];
const ODD_NUMBERS: &[i64] = &[-1, 0, 2, 512, 65536, 1 << 31];
/// Each has a rule or a warning, as a key of annotations, of a node selector or of resources.
const ODD_KEYS: &[&str] = &[
    "beta.kubernetes.io/os",
    "container.apparmor.security.beta.kubernetes.io/app",
    "container.seccomp.security.alpha.kubernetes.io/app",
    "controller.kubernetes.io/pod-deletion-cost",
    "kubernetes.io/config.mirror",
    "scheduler.alpha.kubernetes.io/critical-pod",
    "scheduler.alpha.kubernetes.io/tolerations",
    "seccomp.security.alpha.kubernetes.io/pod",
    "security.alpha.kubernetes.io/sysctls",
    "hugepages-2Mi",
];

/// Every struct of a value, at any depth.
fn structs_of<'v>(value: &'v Value, found: &mut Vec<&'v Value>) {
    found.extend(value.as_map().map(|_| value));
    value.items().iter().chain(value.members().map(|(_, it)| it)).for_each(|inner| structs_of(inner, found));
}

/// The value with one edit, in every way: an odd scalar, a repeated item, a lost member, or a member of a struct
/// that has a key in common.
fn edits(value: &Value, structs: &[&Value]) -> Vec<Value> {
    let with = |edit: &dyn Fn(&mut Value)| {
        let mut edited = value.clone();
        edit(&mut edited);
        edited
    };
    let mut all: Vec<Value> = match value {
        Value::String(_) => ODD_TEXTS.iter().map(|text| Value::from(*text)).collect(),
        Value::Int(_) => ODD_NUMBERS.iter().map(|number| Value::from(*number)).collect(),
        Value::Bool(is_true) => vec![Value::from(!is_true)],
        Value::Map(_) => ODD_KEYS.iter().map(|key| with(&|it| it[*key] = "a".into())).collect(),
        _ => vec![Vec::<Value>::new().into()],
    };
    for (index, item) in value.items().iter().enumerate() {
        all.push(with(&|it| it.make_list().push(item.clone())));
        all.extend(
            edits(item, structs).iter().map(|edited| with(&|it| it.items_mut()[index] = edited.clone())),
        );
    }
    for (key, member) in value.members() {
        all.push(with(&|it| _ = it.remove(key)));
        all.extend(edits(member, structs).iter().map(|edited| with(&|it| it[key.as_str()] = edited.clone())));
    }
    for other in structs.iter().filter(|other| other.members().any(|(key, _)| value.member(key).is_some())) {
        let differing = other.members().filter(|(key, member)| value[key.as_str()] != **member);
        all.extend(differing.map(|(key, member)| with(&|it| it[key.as_str()] = member.clone())));
    }
    all
}

#[test]
fn the_rules_find_nothing_in_what_is_plain() {
    let (pod, pace, mut structs) = (pod(), Pace::full(None), Vec::new());
    structs_of(&pod, &mut structs);
    let edited = edits(&pod, &structs);
    for version in [KubernetesVersion::default(), KubernetesVersion::LATEST] {
        let api_type =
            Release::of(version).catalog().by_kind(&GroupVersionKind::new("", "v1", "Pod")).unwrap();
        let run = Run::new(api_type, "", 0, &pace);
        assert!(is_plain(&Field::root(&pod, &run)));
        let all = edited.iter().chain([&pod]).map(|pod| Field::root(pod, &run));
        let plain: Vec<_> = all.filter(is_plain).collect();
        assert!((500..edited.len() - 500).contains(&plain.len()), "{} of {}", plain.len(), edited.len());
        for pod in plain {
            assert!(
                pod.finds_nothing(&pod, create) && pod.finds_nothing(&pod, template_spec),
                "{}",
                pod.to_json()
            );
        }
    }
}
