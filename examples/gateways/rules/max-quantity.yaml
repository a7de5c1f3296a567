# No order may be larger than its tenant's limit, which is in that tenant's ConfigMap `limits`.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: max-quantity
spec:
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules:
      - {apiGroups: [shop.example.com], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [orders]}
  validations:
    - expression: object.spec.quantity <= int(params.data.maxQuantity)
      messageExpression: "'quantity must be at most ' + params.data.maxQuantity"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: max-quantity
spec:
  policyName: max-quantity
  paramRef: {name: limits, parameterNotFoundAction: Deny}
  validationActions: [Deny]
