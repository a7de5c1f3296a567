# The routes of test_envoy_routes.py.
apiVersion: admitd/v1
kind: Routes
routes:
  - &parcel
    match: PUT /v1/depots/{namespace}/parcels/{name}
    resource: post.example.com/v1/parcels
    nameField: id
    namespaceField: depot
  - {<<: *parcel, match: "PATCH /v1/depots/{namespace}/parcels/{name}"}
  - {<<: *parcel, match: "DELETE /v1/depots/{namespace}/parcels/{name}"}
  - <<: *parcel
    match: POST /v1/depots/{namespace}/parcels
    stored: /v1/depots/{namespace}/parcels/{name}
    query: [notify]
  - <<: *parcel
    match: POST /v1/depots/{namespace}/parcels/{name}/cancel
    operation: DELETE
    stored: /v1/depots/{namespace}/parcels/{name}
  - {<<: *parcel, match: POST /v2/parcels}
  - {<<: *parcel, match: "PATCH /v2/parcels/{name}", stored: "/v2/lookup/{name}", storedField: data}
  - {match: POST /v1/undefined, resource: post.example.com/v1/letters}
  - {match: "POST /v1/files/{path...}", pass: true}
