apiVersion: admitd/v1
kind: Routes
routes:
  - match: POST /v1/tenants/{namespace}/orders
    resource: shop.example.com/v1/orders
    nameField: id
  - match: PUT /v1/tenants/{namespace}/orders/{name}
    resource: shop.example.com/v1/orders
    operation: UPDATE
    nameField: id
  - match: DELETE /v1/tenants/{namespace}/orders/{name}
    resource: shop.example.com/v1/orders
    nameField: id
