version: v2
inputs:
  - proto_file: ../../../proto/admitd/v1/admission.proto
plugins:
  - local: [go, tool, protoc-gen-go]
    out: .
    opt: &options [module=admitd/examples/gateway, Madmitd/v1/admission.proto=admitd/examples/gateway/admitdv1]
  - local: [go, tool, protoc-gen-go-grpc]
    out: .
    opt: *options
