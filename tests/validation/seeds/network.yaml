# Valid networking objects, model-written.
{apiVersion: v1, kind: Service, metadata: {name: headless, annotations: {service.kubernetes.io/topology-mode: Auto}}, spec: {clusterIP: None, selector: {app: db}, trafficDistribution: PreferClose}}
---
{apiVersion: v1, kind: Service, metadata: {name: nodes}, spec: {type: NodePort, externalTrafficPolicy: Local, externalIPs: [192.0.2.4], ipFamilies: [IPv4], ipFamilyPolicy: PreferDualStack, sessionAffinity: ClientIP, sessionAffinityConfig: {clientIP: {timeoutSeconds: 60}}, ports: [{name: a, port: 53, protocol: UDP}, {name: web, port: 53}]}}
---
{apiVersion: v1, kind: Service, metadata: {name: local, annotations: {service.beta.kubernetes.io/load-balancer-source-ranges: "192.0.2.0/24, 198.51.100.0/24"}}, spec: {type: LoadBalancer, externalTrafficPolicy: Local, loadBalancerClass: example.com/a, loadBalancerIP: 192.0.2.1, allocateLoadBalancerNodePorts: false, internalTrafficPolicy: Local, ports: [{port: 443, appProtocol: kubernetes.io/h2c}]}}
---
{apiVersion: v1, kind: Endpoints, metadata: {name: outside}, subsets: [{addresses: [{ip: 192.0.2.9, hostname: a, nodeName: node-1}], notReadyAddresses: [{ip: "2001:db8::1"}], ports: [{name: a, port: 80, appProtocol: http}, {name: web, port: 81}]}]}
---
{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: six}, addressType: IPv6, ports: [{name: a, port: 80, appProtocol: http}, {name: web}], endpoints: [{addresses: ["2001:db8::1"], hostname: a, nodeName: node-1, zone: a, hints: {forZones: [{name: a}], forNodes: [{name: node-1}]}}]}
---
{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: named}, addressType: FQDN, endpoints: [{addresses: [db.example.com]}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: shop, annotations: {kubernetes.io/ingress.class: edge}}
spec:
  defaultBackend: {resource: {apiGroup: example.com, kind: Bucket, name: files}}
  tls: [{hosts: ["*.example.com"]}]
  rules: [{host: shop.example.com, http: {paths: [{pathType: ImplementationSpecific, backend: {service: {name: web, port: {name: http}}}}, {path: /a/b, pathType: Exact, backend: {service: {name: web, port: {number: 80}}}}]}}]
---
{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: inner}, spec: {controller: example.com/inner, parameters: {kind: ConfigMap, name: a, scope: Namespace, namespace: shop}}}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: six}, spec: {podSelector: {}, egress: [{ports: [{port: dns, protocol: UDP}], to: [{podSelector: {matchExpressions: [{key: a, operator: Exists}]}}, {ipBlock: {cidr: "2001:db8::/32", except: ["2001:db8::/64"]}}]}]}}
---
{apiVersion: networking.k8s.io/v1, kind: ServiceCIDR, metadata: {name: more}, spec: {cidrs: [10.97.0.0/24]}}
