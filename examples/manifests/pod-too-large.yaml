# Refused: it asks for more than the namespace's LimitRange allows.
apiVersion: v1
kind: Pod
metadata:
  name: report
  namespace: shop
spec:
  containers:
    - name: app
      image: registry.example.com/shop/report:1.0.0
      resources:
        limits: {cpu: "8"}
