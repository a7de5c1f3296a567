# Envoy in front of a Kubernetes API server, with `admitd serve --ext-proc kubernetes` on a unix socket.
static_resources:
  listeners:
    - name: api
      # For IPv6 too, write address: "::", ipv4_compat: true. Envoy then needs a system that has IPv6.
      address: {socket_address: {address: 0.0.0.0, port_value: 8443}}
      # Above the API server's 3 MiB, so that admitd can say why a body is too large.
      per_connection_buffer_limit_bytes: 4194304
      filter_chains:
        - transport_socket:
            name: envoy.transport_sockets.tls
            typed_config:
              "@type": type.googleapis.com/envoy.extensions.transport_sockets.tls.v3.DownstreamTlsContext
              common_tls_context:
                alpn_protocols: [h2, http/1.1]
                tls_certificates:
                  - certificate_chain: {filename: /etc/envoy/tls/tls.crt}
                    private_key: {filename: /etc/envoy/tls/tls.key}
          filters:
            - name: envoy.filters.network.http_connection_manager
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: api
                # Watches, logs and exec last for as long as their client wants.
                stream_idle_timeout: 0s
                upgrade_configs: [{upgrade_type: websocket}, {upgrade_type: spdy/3.1}]
                path_with_escaped_slashes_action: REJECT_REQUEST
                route_config:
                  virtual_hosts:
                    - name: api
                      domains: ["*"]
                      routes:
                        # Reads go on while admitd is down. A GET that may open a stream into a Pod is no read.
                        - match:
                            prefix: /
                            headers:
                              - {name: ":method", string_match: {exact: GET}}
                              - name: ":path"
                                invert_match: true
                                string_match: {safe_regex: {regex: "(?i)[^?]*(%|exec|attach|portforward|proxy).*"}}
                          route: &api {cluster: api, timeout: 0s}
                          typed_per_filter_config:
                            envoy.filters.http.ext_proc:
                              "@type": type.googleapis.com/envoy.extensions.filters.http.ext_proc.v3.ExtProcPerRoute
                              disabled: true
                        - match: {prefix: /}
                          route: *api
                http_filters:
                  - name: envoy.filters.http.ext_proc
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.ext_proc.v3.ExternalProcessor
                      grpc_service: {envoy_grpc: {cluster_name: admitd, authority: admitd}}
                      # admitd switches buffering off for each request that needs none.
                      processing_mode: {request_header_mode: SEND, request_body_mode: BUFFERED, response_header_mode: SEND}
                      allow_mode_override: true
                      # admitd gives up after 34 s, and says so.
                      message_timeout: 36s
                      failure_mode_allow: false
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
      type: STRICT_DNS
      # Each watch takes a connection.
      circuit_breakers: {thresholds: [{max_connections: 16384}]}
      load_assignment:
        cluster_name: api
        endpoints:
          - lb_endpoints:
              - endpoint: {address: {socket_address: {address: kubernetes.default.svc, port_value: 443}}}
      # No client certificate: the API server would prefer it to the caller's token.
      transport_socket:
        name: envoy.transport_sockets.tls
        typed_config:
          "@type": type.googleapis.com/envoy.extensions.transport_sockets.tls.v3.UpstreamTlsContext
          sni: kubernetes.default.svc
          common_tls_context:
            validation_context:
              trusted_ca: {filename: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt}
              match_typed_subject_alt_names: [{san_type: DNS, matcher: {exact: kubernetes.default.svc}}]
