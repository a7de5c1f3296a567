//! Paths, queries and bodies, in the spellings that kube-apiserver was seen to read.

use proptest::prelude::*;

use super::*;
use crate::object::{document, seeded};

fn read(method: &str, target: &str, headers: &[(&str, &str)]) -> Result<Option<Request>, Status> {
    let all = [(":method", method), (":path", target)].into_iter().chain(headers.iter().copied());
    let header = |(key, value): (&str, &str)| EnvoyHeader {
        key: key.into(),
        raw_value: value.into(),
        ..EnvoyHeader::default()
    };
    Request::read(&all.map(header).collect::<Vec<_>>())
}

/// Group, version, namespace, resource, name, subresource and what is proxied.
fn parts(path: &str) -> String {
    let ResourcePath { resource, namespace, name, subresource, proxied } =
        ResourcePath::parse(path.as_bytes()).unwrap();
    [&*resource.group, &resource.version, &namespace, &resource.resource, &name, &subresource, &proxied]
        .join("|")
}

#[test]
fn reads_each_shape_of_path() {
    for (path, expected) in [
        ("/api/v1/nodes", "|v1||nodes|||"),
        ("/api/v1/namespaces", "|v1||namespaces|||"),
        ("/api/v1/namespaces/shop", "|v1||namespaces|shop||"),
        ("/api/v1/namespaces/shop/finalize", "|v1||namespaces|shop|finalize|"),
        ("/api/v1/namespaces/status/pods/status/status", "|v1|status|pods|status|status|"),
        ("/apis/apps/v1/namespaces/shop/deployments/web/scale", "apps|v1|shop|deployments|web|scale|"),
        (
            "/api/v1/namespaces/shop/services/https:web:443/proxy/a//b/",
            "|v1|shop|services|https:web:443|proxy|/a//b/",
        ),
        ("/api/v1/nodes/n/proxy/", "|v1||nodes|n|proxy|/"),
    ] {
        assert_eq!(parts(path), expected, "{path}");
    }
}

#[test]
fn decodes_once_and_then_splits() {
    for path in [
        "/api/v1/namespaces/default/config%6daps",
        "/%61pi/v1/namespaces/default/configmaps",
        "/api/v1/namespaces/default%2Fconfigmaps",
        "/api/v1/namespaces/default/configmaps/",
        "/api/v1/namespaces/default/configmaps//",
    ] {
        assert_eq!(parts(path), "|v1|default|configmaps|||", "{path}");
    }
    assert_eq!(
        parts("/apis/r/v1/clusterroles/system%3Abasic-user"),
        "r|v1||clusterroles|system:basic-user||"
    );
}

#[test]
fn names_the_fault_of_a_path() {
    for (path, expected) in [
        ("/", PathError::NoResource),
        ("/healthz", PathError::NoResource),
        ("/apis/apps/v1", PathError::NoResource),
        ("/api/v1/watch/namespaces/proxy/pods", PathError::NoResource),
        ("api/v1/pods", PathError::Segment("start")),
        ("//api/v1/pods", PathError::Relative),
        ("/apis//v1/pods", PathError::Relative),
        ("/api/v1/namespaces//pods", PathError::Relative),
        ("/api/v1/./pods", PathError::Relative),
        ("/api/v1/nodes/n/proxy/%2e%2e/x", PathError::Relative),
        ("/API/v1/pods", PathError::Segment("prefix")),
        ("/api/v1/ConfigMaps", PathError::Segment("resource")),
        ("/api/v1/configmaps;x", PathError::Segment("resource")),
        ("/api/v1/config%256daps", PathError::Segment("resource")),
        ("/api/v1/nodes/a%252Fb", PathError::Segment("name")),
        ("/api/v1/nodes/n/status/more", PathError::TooLong),
        ("/api/v1/nodes/%zz", PathError::Encoding),
        ("/api/v1/nodes/%ff", PathError::Encoding),
    ] {
        assert_eq!(ResourcePath::parse(path.as_bytes()), Err(expected), "{path}");
    }
}

#[test]
fn the_action_follows_from_the_method_but_a_streams_from_the_path() {
    let pod = "/api/v1/namespaces/shop/pods";
    for (method, rest, expected) in [
        ("GET", "/web", Ok(None)),
        ("GET", "/web/log", Ok(None)),
        ("GET", "//web", Ok(None)),
        ("POST", "", Ok(Some((Action::Create, "create")))),
        ("POST", "/web/eviction", Ok(Some((Action::Create, "create")))),
        ("PUT", "/web", Ok(Some((Action::Update, "update")))),
        ("PATCH", "/web/status", Ok(Some((Action::Patch, "patch")))),
        ("DELETE", "/web", Ok(Some((Action::Delete, "delete")))),
        ("DELETE", "/", Ok(Some((Action::DeleteCollection, "deletecollection")))),
        ("GET", "/web/%65xec/", Ok(Some((Action::Connect, "get")))),
        ("POST", "/web/exec", Ok(Some((Action::Connect, "create")))),
        ("DELETE", "/web/proxy/x", Ok(Some((Action::Connect, "delete")))),
        ("GET", "/web//Exec;x", Err(400)),
        ("POST", "//", Ok(Some((Action::Create, "create")))),
        ("POST", "/../pods", Err(400)),
        ("POST", "/web", Err(405)),
        ("PUT", "", Err(405)),
        ("post", "", Err(405)),
    ] {
        let request = read(method, &format!("{pod}{rest}"), &[]);
        let found = request.map(|request| request.map(|request| (request.action, request.verb)));
        assert_eq!(found.map_err(|status| status.code), expected, "{method} {rest}");
    }
}

#[test]
fn refuses_headers_and_queries_that_would_make_it_another_request() {
    let message = |method, target: &str, headers| read(method, target, headers).unwrap_err().message;
    assert!(
        message("GET", "/api/v1/nodes/n", &[("x-http-method-override", "DELETE")]).contains("not supported")
    );
    assert!(message("POST", "/api/v1/nodes", &[("upgrade", "websocket")]).contains("cannot upgrade"));
    let long = format!("/api/v1/nodes?dryRun=All{}", "&".repeat(head::MAX_PARAMETERS));
    assert!(message("POST", &long, &[]).contains("more than 5000 parameters"));
}

#[test]
fn a_put_and_an_apply_may_create() {
    let operations = |method, path, content_type| {
        read(method, path, &[("content-type", content_type)]).unwrap().unwrap().operations()
    };
    let both = [Operation::Update, Operation::Create];
    assert_eq!(operations("PUT", "/api/v1/nodes/n", JSON), both);
    assert_eq!(operations("PATCH", "/api/v1/nodes/n", "application/apply-patch+yaml"), both);
    assert_eq!(operations("PATCH", "/api/v1/nodes/n", "application/merge-patch+json"), [Operation::Update]);
    assert_eq!(operations("PUT", "/api/v1/nodes/n/status", JSON), both);
}

#[test]
fn reads_a_query_as_go_does() {
    for (raw, expected) in [
        ("dryRun=All;a=b", ""),
        ("dryRun=%zz&a", "?a="),
        ("dry%52un=All", "?dryRun=All"),
        ("&&a=1+2&a=%26%3B=", "?a=1%202&a=%26%3B%3D"),
    ] {
        assert_eq!(Query::parse(raw.as_bytes()).to_string(), expected, "{raw}");
    }
    let query = Query::parse(b"dryrun=All&tty&stdin=FALSE&stdin=true&stdout=0");
    assert_eq!(query.first("dryRun"), None);
    assert_eq!(
        ["tty", "stdin", "stdout", "stderr"].map(|key| query.flag(key)),
        [Some(true), Some(false), Some(false), None]
    );
}

#[test]
fn only_an_objects_content_type_is_optional_and_ignores_case() {
    let headers = |content_type| {
        read("POST", "/api/v1/nodes", &[("content-type", content_type)]).unwrap().unwrap().headers
    };
    assert_eq!(Format::of(&HeaderMap::new()), Ok(Format::Json));
    assert_eq!(Format::of(&headers("Application/JSON; charset=utf-8")), Ok(Format::Json));
    assert_eq!(Format::of(&headers("application/cbor")).unwrap_err().code, 415);
    assert_eq!(PatchType::of(&headers("application/merge-patch+json;x")), Ok(PatchType::Merge));
    assert_eq!(PatchType::of(&headers("Application/merge-patch+json")).unwrap_err().code, 415);
    assert_eq!(PatchType::of(&HeaderMap::new()).unwrap_err().code, 415);
}

#[test]
fn an_apply_escapes_what_yaml_would_fold() {
    assert_eq!(PatchType::Apply.write(&document!({"a": "é \u{2028} \u{85}"})), r#"{"a":"é \u2028 \u0085"}"#);
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn the_forwarded_path_means_what_was_read(
        path in "/(api|apis/g)/v1(/(namespaces|pods|status|proxy|watch|%2F|%3f|%25|[a;. é]{0,2})){0,7}"
    ) {
        if let Ok(read) = ResourcePath::parse(path.as_bytes()) {
            prop_assert_eq!(ResourcePath::parse(read.to_string().as_bytes()), Ok(read));
        }
    }

    #[test]
    fn the_forwarded_query_means_what_was_read(raw in "[a=&;+%2f6é#]{0,16}") {
        let read = Query::parse(raw.as_bytes());
        prop_assert_eq!(Query::parse(read.to_string().trim_start_matches('?').as_bytes()), read);
    }
}
