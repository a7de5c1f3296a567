# Admitted, and given default resources, a token volume, a pull secret, a priority and tolerations.
apiVersion: v1
kind: Pod
metadata:
  name: checkout
  namespace: shop
spec:
  serviceAccountName: checkout
  securityContext:
    runAsNonRoot: true
    seccompProfile: {type: RuntimeDefault}
  containers:
    - name: app
      image: registry.example.com/shop/checkout:2.14.1
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
