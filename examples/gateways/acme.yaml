# One tenant, for `admitd state apply`. The gateways send the same three objects with each request.
apiVersion: v1
kind: Namespace
metadata:
  name: acme
  labels: {region: eu}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: limits, namespace: acme}
data: {maxQuantity: "10"}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: orders, namespace: acme}
spec:
  hard: {count/orders.shop.example.com: "2"}
