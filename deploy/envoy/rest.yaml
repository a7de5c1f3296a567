# Envoy in front of any API with Kubernetes-style paths, with `admitd serve --ext-proc rest` on a unix socket.
# A caller is known by a client certificate or by a JWT.
static_resources:
  listeners:
    - name: api
      # For IPv6 too, write address: "::", ipv4_compat: true. Envoy then needs a system that has IPv6.
      address: {socket_address: {address: 0.0.0.0, port_value: 8443}}
      # Above admitd's 3 MiB, so that it can say why a body is too large.
      per_connection_buffer_limit_bytes: 4194304
      filter_chains:
        - transport_socket:
            name: envoy.transport_sockets.tls
            typed_config:
              "@type": type.googleapis.com/envoy.extensions.transport_sockets.tls.v3.DownstreamTlsContext
              # On a resumed session Envoy verifies no certificate, and so reports none as valid.
              disable_stateless_session_resumption: true
              disable_stateful_session_resumption: true
              common_tls_context:
                alpn_protocols: [h2, http/1.1]
                tls_certificates:
                  - certificate_chain: {filename: /etc/envoy/tls/tls.crt}
                    private_key: {filename: /etc/envoy/tls/tls.key}
                validation_context:
                  trusted_ca: {filename: /etc/envoy/clients/ca.crt}
          filters:
            - name: envoy.filters.network.http_connection_manager
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: api
                path_with_escaped_slashes_action: REJECT_REQUEST
                forward_client_cert_details: SANITIZE_SET
                set_current_client_cert_details: {subject: true}
                route_config:
                  virtual_hosts:
                    - {name: api, domains: ["*"], routes: [{match: {prefix: /}, route: {cluster: api, timeout: 60s}}]}
                http_filters:
                  - name: envoy.filters.http.jwt_authn
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.jwt_authn.v3.JwtAuthentication
                      providers:
                        issuer:
                          issuer: https://issuer.example.com
                          audiences: [api]
                          local_jwks: {filename: /etc/envoy/clients/jwks.json}
                          payload_in_metadata: claims
                          forward: true
                      rules:
                        # admitd refuses a write that has neither a token nor a certificate.
                        - match: {prefix: /}
                          requires: {requires_any: {requirements: [{provider_name: issuer}, {allow_missing: {}}]}}
                  - name: envoy.filters.http.ext_proc
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.ext_proc.v3.ExternalProcessor
                      grpc_service: {envoy_grpc: {cluster_name: admitd, authority: admitd}}
                      processing_mode: {request_header_mode: SEND, request_body_mode: BUFFERED, response_header_mode: SEND}
                      allow_mode_override: true
                      message_timeout: 36s
                      failure_mode_allow: false
                      # Envoy before 1.39 does not send the last, and admitd then trusts any certificate that Envoy takes.
                      request_attributes: [connection.mtls, connection.subject_peer_certificate, connection.peer_certificate_valid]
                      metadata_options: {forwarding_namespaces: {untyped: [envoy.filters.http.jwt_authn]}}
                  - name: envoy.filters.http.router
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router
  clusters:
    - name: admitd
      typed_extension_protocol_options:
        envoy.extensions.upstreams.http.v3.HttpProtocolOptions:
          "@type": type.googleapis.com/envoy.extensions.upstreams.http.v3.HttpProtocolOptions
          explicit_http_config: {http2_protocol_options: {}}
      load_assignment:
        cluster_name: admitd
        endpoints: [{lb_endpoints: [{endpoint: {address: {pipe: {path: /run/admitd/admitd.sock}}}}]}]
    - name: api
      load_assignment:
        cluster_name: api
        endpoints: [{lb_endpoints: [{endpoint: {address: {socket_address: {address: 127.0.0.1, port_value: 8080}}}}]}]
