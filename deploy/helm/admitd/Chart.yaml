apiVersion: v2
name: admitd
description: Kubernetes' admission chain, as a webhook and as a shared gRPC service
version: 0.2.0
appVersion: 0.2.0
# Webhooks' matchConditions keep leases out.
kubeVersion: ">=1.30.0-0"
