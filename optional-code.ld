/* Linux maps a binary's pages in runs of 64 KiB and more, so code that lies between used functions is resident too.
   This puts the code of each optional feature together, where it takes memory only when the feature is on. */
SECTIONS {
  .text.optional : {
    /* The offline commands */
    *(.text.*6admitd5check* .text.*admitd..check* .text.*quick_junit* .text.*rayon* .text.*clap_complete* .text.*clap_mangen*)
    /* --kubeconfig and --in-cluster */
    *(.text.*serde_saphyr* .text.*granit_parser* .text.*annotate_snippets* .text.*encoding_rs*)
    *(.text.*kube_client* .text.*kube_core* .text.*k8s_openapi* .text.*jsonpath_rust* .text.*state*cluster*)
    /* Outgoing calls */
    *(.text.*hyper*client* .text.*h2*client* .text.*tonic*transport* .text.*tonic*client* .text.*admitd*client*)
    /* TLS */
    *(.text.*rustls* .text.*webpki* .text.*x509_parser* .text.*der_parser* .text.*asn1_rs* .text.*aws_lc_rs*)
    /* --store */
    *(.text.*redb* .text.*state*database* .text.*server*admin*)
    /* --ext-proc */
    *(.text.*ext_proc* .text.*envoy_types*)
    /* OTLP */
    *(.text.*opentelemetry_otlp* .text.*opentelemetry_proto* .text.*opentelemetry_sdk*trace* .text.*miniz_oxide*)
    /* --validate */
    *(.text.*api*validation*)
  }
} INSERT AFTER .text;
