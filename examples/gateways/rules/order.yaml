# What an order may hold. The API's plain JSON body is the `spec`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: orders.shop.example.com
spec:
  group: shop.example.com
  scope: Namespaced
  names: {kind: Order, plural: orders}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [id, item, quantity]
              properties:
                id: {type: string}
                item: {type: string, maxLength: 200}
                quantity: {type: integer, minimum: 1}
                region: {type: string, maxLength: 63}
