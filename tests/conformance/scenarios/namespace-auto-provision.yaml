about: NamespaceAutoProvision makes the namespace of a create that is no dry run.
flags: [--enable-admission-plugins=NamespaceAutoProvision]
state:
  - {apiVersion: v1, kind: Namespace, metadata: {name: leaving, deletionTimestamp: now}}
  - &stray {apiVersion: v1, kind: ConfigMap, metadata: {name: stray, namespace: nowhere}}
requests:
  - {name: a dry run makes none, verb: create, object: &new {<<: *stray, metadata: {name: c, namespace: fresh}}}
  - {name: a create makes it, verb: create, dryRun: false, object: *new}
  - {name: it stays, verb: create, object: {<<: *new, metadata: {name: d, namespace: fresh}}}
  - {name: an update makes none, verb: patch, dryRun: false, target: *stray, object: {data: {a: b}}}
  - {name: a terminating one is not replaced, verb: create, dryRun: false, object: {<<: *new, metadata: {name: c, namespace: leaving}}}
  - {name: an invalid name, verb: create, dryRun: false, object: {<<: *new, metadata: {name: c, namespace: Bad_Name}}}
  - {name: a name with a dot, verb: create, dryRun: false, object: {<<: *new, metadata: {name: c, namespace: a.b}}}
  - {name: a name that is invalid and too long, verb: create, dryRun: false, object: {<<: *new, metadata: {name: c, namespace: A123456789012345678901234567890123456789012345678901234567890123}}}
