# yaml-language-server: $schema=../../docs/test-suite.schema.json
# Tests the namespace and the policy of ../state.
apiVersion: admitd/v1
kind: TestSuite
state: [../state]
cases:
  - name: a Pod from the registry is admitted, with default resources
    object: ../manifests/pod.yaml
    expect:
      verdict: admitted
      warnings: []
      mutated:
        spec:
          containers:
            - resources: {limits: {cpu: 500m}}

  - name: an image from elsewhere is denied
    object: ../manifests/pod.yaml
    patch:
      spec:
        containers: [{name: app, image: elsewhere.io/app:1}]
    expect:
      verdict: denied
      by: trusted-registry
      message: images must come from registry.example.com

  - name: an update cannot swap the image either
    oldObject: ../manifests/pod.yaml
    patch:
      spec:
        containers: [{name: app, image: elsewhere.io/app:1}]
    expect: {verdict: denied, by: trusted-registry}

  - name: a Pod above the namespace's maximum is denied
    object: ../manifests/pod-too-large.yaml
    expect: {verdict: denied, by: LimitRanger, message: maximum cpu usage per Container is 2}
