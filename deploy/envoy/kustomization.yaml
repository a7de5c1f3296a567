# kubectl create secret tls api-proxy --namespace admitd --cert tls.crt --key tls.key
# kubectl apply --kustomize deploy/envoy
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: admitd
resources: [sidecar.yaml]
configMapGenerator:
  - name: api-proxy
    files: [envoy.yaml=kubernetes.yaml]
  # Put your policies here. They apply to what passes through the proxy.
  - name: api-proxy-state
    files: []
