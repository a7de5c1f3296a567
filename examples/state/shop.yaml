# A namespace that enforces the restricted Pod Security level, gives containers default resources, and has a quota.
apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels:
    pod-security.kubernetes.io/enforce: restricted
    team: payments
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: checkout
  namespace: shop
imagePullSecrets:
  - name: registry-credentials
---
apiVersion: v1
kind: LimitRange
metadata:
  name: defaults
  namespace: shop
spec:
  limits:
    - type: Container
      defaultRequest: {cpu: 100m, memory: 128Mi}
      default: {cpu: 500m, memory: 256Mi}
      max: {cpu: "2", memory: 4Gi}
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: compute
  namespace: shop
spec:
  hard:
    pods: "10"
    requests.cpu: "2"
