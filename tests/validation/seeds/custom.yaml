# CRDs with many features of a schema, and objects of them. Model-written.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: formats.lab.example.com}
spec:
  group: lab.example.com
  scope: Cluster
  names: {kind: Format, plural: formats, shortNames: [fm], categories: [lab]}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            metadata: {type: object, properties: {name: {type: string, maxLength: 20}}}
            text:
              type: object
              properties:
                bson: {type: string, format: bsonobjectid}
                uri: {type: string, format: uri}
                email: {type: string, format: email}
                host: {type: string, format: hostname}
                ipv4: {type: string, format: ipv4}
                ipv6: {type: string, format: ipv6}
                cidr: {type: string, format: cidr}
                mac: {type: string, format: mac}
                uuid3: {type: string, format: uuid3}
                uuid4: {type: string, format: uuid4}
                isbn: {type: string, format: isbn}
                card: {type: string, format: creditcard}
                ssn: {type: string, format: ssn}
                hex: {type: string, format: hexcolor}
                rgb: {type: string, format: rgbcolor}
                bytes: {type: string, format: byte}
                date: {type: string, format: date}
                time: {type: string, format: datetime}
                span: {type: string, format: duration}
                short: {type: string, format: k8s-short-name}
                long: {type: string, format: k8s-long-name}
                other: {type: string, format: zip}
            numbers:
              type: object
              minProperties: 2
              properties:
                small: {type: integer, format: int32, minimum: -1, exclusiveMinimum: true}
                large: {type: integer, format: int64, maximum: 1000000, multipleOf: 2}
                ratio: {type: number, format: float, minimum: 0.5, maximum: 100.5, multipleOf: 0.25}
                level: {type: integer, enum: [1, 2, 7]}
                mode: {type: string, nullable: true, enum: [a, web]}
                size: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}], pattern: '^\d+(Gi|%)?$', maximum: 512}
            choices:
              type: object
              properties:
                address: {type: string, anyOf: [{format: ipv4}, {format: ipv6}, {pattern: '^[a-z.]+$', maxLength: 12}]}
                both: {type: integer, allOf: [{minimum: 1}, {maximum: 512}], not: {enum: [7]}}
                source:
                  type: object
                  properties: {type: {type: string}, url: {type: string}, port: {type: integer}}
                  oneOf:
                    - {properties: {type: {enum: [web]}, port: {minimum: 1}}, required: [url]}
                    - {properties: {type: {not: {enum: [web]}}}, not: {required: [url]}}
                closed: {type: object, additionalProperties: false}
                open: {type: object, additionalProperties: true}
---
apiVersion: lab.example.com/v1
kind: Format
metadata: {name: all, finalizers: [example.com/keep]}
text:
  bson: 507f1f77bcf86cd799439011
  uri: https://example.com/a?b=c
  email: Ann <ann@example.com>
  host: www.example.com
  ipv4: 192.0.2.01
  ipv6: "2001:db8::1"
  cidr: 192.0.2.0/24
  mac: "00:00:5e:00:53:01"
  uuid3: 6fa459ea-ee8a-3ca4-894e-db77e160355e
  uuid4: 16fd2706-8baf-433b-82eb-8c7fada847da
  isbn: 978-0321751041
  card: 4111 1111 1111 1111
  ssn: 111-22-3333
  hex: "#ffaa00"
  rgb: rgb(255, 0, 10)
  bytes: YWJj
  date: "2026-02-28"
  time: "2026-02-28T10:00:00.5+01:00"
  span: 3 days
  short: web
  long: a.b
numbers: {small: 1, large: 40000, ratio: 1.75, level: 2, mode: web, size: 3Gi}
choices: {address: a.b, both: 2, source: {type: web, url: a, port: 80}, closed: {}, open: {a: 1}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: routes.net.example.k8s.io, annotations: {api-approved.kubernetes.io: unapproved}}
spec:
  group: net.example.k8s.io
  scope: Namespaced
  names: {kind: Route, plural: routes}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      selectableFields: [{jsonPath: .spec.class}]
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-validations:
            - {rule: "self.metadata.name.size() <= 30", message: the name is too long}
          properties:
            status: {type: object, properties: {ready: {type: boolean}}}
            spec:
              type: object
              required: [class]
              x-kubernetes-validations:
                - {rule: "!has(self.namespace) || self.__namespace__ != 'None'", reason: FieldValueRequired, fieldPath: .namespace}
                - {rule: "self.?max__dash__age.orValue(0) >= 0", messageExpression: "'age %d'.format([self.max__dash__age])"}
                - {rule: "!has(self.labels) || !('cpu' in self.labels)", fieldPath: ".labels['cpu']", reason: FieldValueDuplicate}
                - {rule: "!has(oldSelf.zones) || has(self.zones) && self.zones + oldSelf.zones == self.zones", message: zones may only be added}
                - {rule: "self.weight * 2.0 <= 1024.0", message: too heavy}
              properties:
                class:
                  type: string
                  maxLength: 63
                  x-kubernetes-validations:
                    - {rule: "oldSelf.hasValue() ? self == oldSelf.value() : self != 'a'", optionalOldSelf: true}
                    - {rule: "!format.dns1123Label().validate(self).hasValue()", messageExpression: "format.dns1123Label().validate(self).value()[0]"}
                namespace: {type: string}
                max-age: {type: integer}
                weight: {type: number, default: 1}
                port: {x-kubernetes-int-or-string: true, x-kubernetes-validations: [{rule: "type(self) == string ? self.endsWith('%') : self > 0"}]}
                limit: {x-kubernetes-int-or-string: true, x-kubernetes-validations: [{rule: "self < 100"}]}
                memory: {type: string, maxLength: 16, x-kubernetes-validations: [{rule: "quantity(self).isGreaterThan(quantity('1'))"}]}
                zones: {type: array, maxItems: 4, x-kubernetes-list-type: set, items: {type: string, maxLength: 64}}
                labels:
                  type: object
                  maxProperties: 8
                  additionalProperties: {type: string, maxLength: 64, x-kubernetes-validations: [{rule: self.startsWith(oldSelf)}]}
                  x-kubernetes-validations: [{rule: "self.all(k, k.matches('^[a-z]+$'))", message: keys are words}]
                listeners:
                  type: array
                  maxItems: 8
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [port, protocol]
                  x-kubernetes-validations:
                    - {rule: "self.all(a, self.exists_one(b, a.name == b.name))", message: names must differ}
                    - {rule: "self == oldSelf || size(self) != size(oldSelf)"}
                  items:
                    type: object
                    required: [port]
                    properties:
                      name: {type: string, maxLength: 16}
                      port: {type: integer}
                      protocol: {type: string, default: TCP, enum: [TCP, UDP]}
                      peers: {type: array, maxItems: 4, items: {type: string, maxLength: 40, x-kubernetes-validations: [{rule: isIP(self) || isCIDR(self)}]}}
---
apiVersion: net.example.k8s.io/v1
kind: Route
metadata: {name: shop}
spec:
  class: web
  namespace: a
  max-age: 7
  weight: 2
  port: 80%
  limit: 7
  memory: 3Gi
  zones: [a, b]
  labels: {team: web}
  listeners: [{name: a, port: 80, peers: [192.0.2.1]}, {name: b, port: 80, protocol: UDP}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: fleets.run.example.com}
spec:
  group: run.example.com
  scope: Namespaced
  names: {kind: Fleet, plural: fleets, listKind: Fleets, singular: fleet}
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
        scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas, labelSelectorPath: .spec.selector}
      additionalPrinterColumns: [{name: Size, type: integer, format: int32, jsonPath: .spec.replicas, priority: 1}]
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
            spec:
              type: object
              default: {replicas: 1}
              properties:
                replicas: {type: integer, default: 1, x-kubernetes-validations: [{rule: self != 7}]}
                selector: {x-kubernetes-preserve-unknown-fields: true}
                template:
                  type: object
                  x-kubernetes-embedded-resource: true
                  x-kubernetes-preserve-unknown-fields: true
                  x-kubernetes-validations: [{rule: self.kind != 'Web'}]
                pairs: {type: array, x-kubernetes-list-type: set, items: {type: object, x-kubernetes-map-type: atomic, properties: {a: {type: string}}}}
                since: {type: string, format: date, x-kubernetes-validations: [{rule: "self.getFullYear() > 2000"}]}
                key: {type: string, format: byte, x-kubernetes-validations: [{rule: "size(self) == 3"}]}
    - name: v1beta1
      served: true
      storage: false
      deprecated: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: run.example.com/v1
kind: Fleet
metadata: {name: north}
spec:
  replicas: 2
  selector: app=web
  template: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: a, labels: {app: web}, finalizers: [a/b]}, spec: {any: 1}}
  pairs: [{a: x}, {a: y}]
  since: "2026-01-01"
  key: YWJj
---
{apiVersion: run.example.com/v1beta1, kind: Fleet, metadata: {name: south}, spec: {replicas: 1}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: notes.hook.example.com}
spec:
  group: hook.example.com
  scope: Namespaced
  names: {kind: Note, plural: notes}
  conversion:
    strategy: Webhook
    webhook: {conversionReviewVersions: [v1], clientConfig: {service: {name: convert, namespace: default, path: /convert}}}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
    - {name: v2, served: false, storage: false, deprecated: true, deprecationWarning: use v1, schema: {openAPIV3Schema: {type: object}}}
