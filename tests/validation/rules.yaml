# What random edits do not reach. Model-written; rules.py records it.

# Each expression goes into a CRD with this schema, in a list so long that the refusal shows its estimated cost.
schema:
  type: object
  required: [name]
  properties:
    name: {type: string, maxLength: 50}
    free: {type: string}
    kind: {type: string, enum: [One, Several]}
    namespace: {type: string, maxLength: 10}
    count: {type: integer}
    ratio: {type: number}
    port: {x-kubernetes-int-or-string: true, maxLength: 20}
    when: {type: string, format: date-time}
    span: {type: string, format: duration}
    key: {type: string, format: byte, maxLength: 40}
    tags: {type: array, maxItems: 7, items: {type: string, maxLength: 30}}
    sizes: {type: array, maxItems: 9, items: {type: integer}}
    labels: {type: object, maxProperties: 5, additionalProperties: {type: string, maxLength: 60}}
    parts: {type: array, maxItems: 6, items: {type: object, properties: {id: {type: string, maxLength: 25}, sizes: {type: array, maxItems: 3, items: {type: integer}}}}}
expressions:
  - self.count > 1 && self.ratio < 2.0 || has(self.free)
  - self.name == self.kind && self.count == 1 && self.kind != 'One'
  - self.name < self.free && self.when < timestamp('2026-01-01T00:00:00Z') && self.span == duration('1h')
  - self.name.startsWith('abcdefghijklm') && self.name.endsWith(self.kind) && self.name.contains(self.kind)
  - self.name.matches('^[a-z]+$') && matches(self.name, 'a') && self.name.find('[0-9]+') == self.kind
  - self.name.findAll('[0-9]+').all(x, x == self.name)
  - self.namespace.contains('a')
  - self.__namespace__.contains('a')
  - self.tags.all(t, t.contains('a')) && self.tags.exists(t, t == self.name) && self.tags.exists_one(t, t == 'a')
  - self.tags.map(t, t + 'x').all(t, t.contains('ab'))
  - self.tags.filter(t, t != 'x').all(t, t.contains('ab'))
  - self.tags.map(t, t != 'a', size(t)).sum() > 2
  - self.labels.all(k, k.matches('^a+$') && self.labels[k].matches('^b+$'))
  - self.labels.all(k, v, k != v && v.contains('a')) && self.tags.all(i, t, i < 3 && t.contains('a'))
  - self.labels.transformMap(k, v, v + 'a').size() + self.tags.transformList(i, t, i > 0, t).size() > 1
  - "self.tags.transformMapEntry(i, t, {t: i}).size() > 1"
  - self.parts.all(p, self.parts.exists_one(q, p.id == q.id) && p.sizes.all(s, s in self.sizes))
  - self.parts[0].id.contains('a') && self.tags[1] in ['a', 'bc'] && 'a' in self.labels
  - "['abc', 'defghijklmnop'].all(x, self.name.contains(x))"
  - "{'a': 'bcdefghijklmnop'}['a'].contains('x')"
  - (self.tags + ['a']).all(t, t.contains('b'))
  - "(self.count > 0 ? self.name : 'abc').contains('x')"
  - self.name.split('/').all(p, p.contains('a'))
  - self.name.split('/', 2)[0] == self.kind
  - self.tags.join(', ').contains('a')
  - self.name.replace('a', 'bcd').contains('a') && self.name.replace('ab', '').contains('a')
  - self.name.replace(self.kind, 'ab').contains('a')
  - self.name.lowerAscii().trim().substring(1).contains('a') && self.name.charAt(1) == 'a'
  - self.name.indexOf('a') + self.tags.indexOf('a') + self.sizes.max() > 0 && self.tags.isSorted()
  - self.?name.orValue('') == 'abc' && self.?count.hasValue()
  - self.?name.orValue('').contains('a')
  - self.?tags.orValue([]).all(t, t == 'a')
  - self.?count.optMap(c, c + 1).orValue(0) > 1 && self.?name.optFlatMap(n, optional.of(size(n))).hasValue()
  - self.labels[?'a'].orValue('') == 'b'
  - "type(self.port) == string ? self.port.matches('^[0-9]+%$') : self.port > 1"
  - self.port + self.port == self.port
  - string(self.count) == self.name && int(self.name) > 0 && string(self.key).contains('a') && bytes(self.name) == self.key
  - dyn(self.name).contains('a') && dyn(self.parts)[0].id == 'a'
  - "'%s and %d'.format([self.name, self.count]) == self.name && strings.quote(self.name).contains('a')"
  - isURL(self.name) && url(self.name).getHost() == 'a' && url(self.name) == url('/a')
  - isIP(self.name) && ip(self.name) == ip('::1') && cidr(self.name).containsIP(self.name) && cidr(self.name).containsCIDR('::/0')
  - ip.isCanonical(self.name) && cidr(self.name).ip().family() == 4
  - isQuantity(self.name) && quantity(self.name) == quantity('1') && semver(self.name) == semver('1.0.0')
  - format.dns1123Label().validate(self.name).hasValue()
  - sets.contains(self.tags, ['a', 'b']) && sets.equivalent(self.sizes, self.sizes) && sets.intersects(self.tags, self.tags)
  - self.tags == self.tags && self.parts[0] == self.parts[1] && self.labels != self.labels
  - self.tags.sort().size() + self.sizes.distinct().size() + self.sizes.reverse().size() > 0
  - self.parts.map(p, p.sizes).flatten().all(s, s > 0) && lists.range(5).all(i, i > 0)
  - self.sizes.slice(1, 4).all(s, s > 0) && self.parts.sortBy(p, p.id).size() > 0
  - self.tags.first().hasValue() && self.tags.includes('a')
  - self.free.contains(self.free)
  - self == oldSelf
  - self.nme == 'a' && self.count == 'a'
  - self.count
  - self.port
  - self.span > duration('1x') && self.name.matches('(')
  - "[self.name, self.count].size() > 1"
  - int('a') > self.count
  - self.name ==

# Each goes into a new policy.
policyExpressions:
  - object.a.flatten().size() > 0
  - object.a.sortBy(x, x).size() > 0 && lists.range(2).size() > 0
  - object.a.includes(1)
  - semver('1.0.0').major() > 0 && object.a.all(i, x, i > 0)
  - object.a
  - params == null
  - variables.a
  - request.usr == 'é' && namespaceObject.metadata.label == 1
  - jsonpatch.escapeKey('a') == 'a'
  - duration(1) > duration('1s')
  - "true &&\n\tobject.a.matches('[')"

# Each is the only property of a CRD.
properties:
  - {x-kubernetes-int-or-string: true, type: object, default: {}}
  - {x-kubernetes-int-or-string: true, type: string, default: 1}
  - {x-kubernetes-int-or-string: true, default: true}
  - {type: array, items: {x-kubernetes-int-or-string: true}, default: [1, a, 1.5]}
  - {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}], default: true}
  - {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string, example: a}]}
  - {x-kubernetes-int-or-string: true, allOf: [{anyOf: [{type: integer, externalDocs: {description: a}}, {type: string}]}]}

# These are stored under a CRD without a schema, which then becomes the one of seeds/custom.yaml, and are then edited.
outdated:
  - apiVersion: lab.example.com/v1
    kind: Format
    metadata: {name: outdated}
    text: {email: nobody, ipv4: "1.2.3", date: soon, uri: /a}
    numbers: {small: -5, large: 3, level: 3, size: big}
    choices: {address: A B, both: 7, source: {type: web, port: 0}}
  - apiVersion: net.example.k8s.io/v1
    kind: Route
    metadata: {name: outdated}
    spec:
      class: Not a label
      max-age: -1
      weight: 600
      port: 0
      zones: [a, a]
      labels: {Team: web}
      listeners: [{name: a, port: 80, protocol: SCTP, peers: [nobody, 192.0.2.1]}, {name: a, port: 81, protocol: TCP}]
