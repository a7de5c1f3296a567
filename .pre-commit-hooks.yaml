# Give `files` a pattern for your manifests, since any other YAML file is an error. See docs/install.md.
- id: admitd-check
  name: admitd check
  description: Tell what Kubernetes admission would do to manifests. The first run builds admitd.
  language: rust
  entry: admitd check --quiet
  types_or: [yaml, json]
  # Each object counts for those after it, so the files must not be split over processes.
  require_serial: true
- id: admitd-check-installed
  name: admitd check
  description: The same, with the admitd that is on the PATH.
  language: system
  entry: admitd check --quiet
  types_or: [yaml, json]
  require_serial: true
