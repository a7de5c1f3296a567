use super::*;

const HEADER: &str = "apiVersion: admitd/v1\nkind: Routes\nroutes:\n";
const ORDERS: &str = "
- {match: 'POST /v1/tenants/{namespace}/orders', resource: shop.example.com/v1/orders, query: [notify]}
- {match: 'PUT /v1/tenants/{namespace}/orders/{name}/', resource: shop.example.com/v1/orders}
- {match: 'POST /v1/files/{path...}', pass: true}
- {match: 'PURGE /', pass: true}
";

fn parse(routes: &str) -> Result<Routes, String> {
    format::parse(Path::new("r.yaml"), format!("{HEADER}{routes}").as_bytes())
        .map_err(|error| error.to_string())
}

/// The fate of a request line, with any headers after it.
fn read(request: &str) -> String {
    let mut words = request.split(' ');
    let pseudo = [":method", ":path"].map(|key| (key, words.next().unwrap()));
    let headers = pseudo.into_iter().chain(words.map(|key| (key, "x")));
    let headers: Vec<_> = headers
        .map(|(key, value)| EnvoyHeader { key: key.into(), raw_value: value.into(), ..Default::default() })
        .collect();
    match parse(ORDERS).unwrap().read(&headers) {
        Ok(Reading::Passes { target }) => {
            format!("passes {}", String::from_utf8(target.unwrap_or_default()).unwrap())
        }
        Ok(Reading::Judged(request)) => {
            let Request { verb, path, query, route, .. } = *request;
            format!("{verb} {}/{} at {}{query}", path.namespace, path.name, route.unwrap().path)
        }
        Err(status) => status.code.to_string(),
    }
}

#[test]
fn a_write_is_forwarded_in_its_routes_spelling() {
    for (request, fate) in [
        ("POST /v1/tenants/acme/orders", "create acme/ at /v1/tenants/acme/orders"),
        ("POST /v1/tenants/%61cme/%6Frders/", "create acme/ at /v1/tenants/acme/orders"),
        (
            "POST /v1/tenants/acme/orders?%6eotify=a+b&x;y=1",
            "create acme/ at /v1/tenants/acme/orders?notify=a%20b",
        ),
        ("PUT /v1/tenants/acme/orders/a%2bb@é", "update acme/a+b@é at /v1/tenants/acme/orders/a%2Bb@%C3%A9/"),
        ("POST /v1/%66iles/a/b?x=%zz;y", "passes /v1/files/a/b?x=%zz;y"),
        ("PURGE /", "passes /"),
        ("GET /any//thing/../at%zzall?method=x", "passes "),
    ] {
        assert_eq!(read(request), fate, "{request}");
    }
}

#[test]
fn a_write_that_no_route_matches_is_forbidden() {
    for request in [
        "POST /v1/tenants/acme/Orders",
        "POST /v1/tenants/acme/orders.json",
        "POST /v1/tenants/acme/orders/a",
        "POST /v1/files",
        "POST /",
        "DELETE /v1/tenants/acme/orders",
        "post /v1/tenants/acme/orders",
        "get /v1/tenants/acme/orders",
        "MERGE /v1/tenants/acme/orders/a",
    ] {
        assert_eq!(read(request), "403", "{request}");
    }
}

#[test]
fn a_request_that_a_server_could_read_otherwise_is_refused() {
    for request in [
        "POST /v1/files/../tenants/acme/orders",
        "POST /v1/files/%2e%2e/tenants/acme/orders",
        "POST /v1/files/%252e%252e/tenants/acme/orders",
        "POST /v1/files/..;/tenants/acme/orders",
        "POST /v1/files/..%2Ftenants%2Facme%2Forders",
        r"POST /v1/files/..\tenants\acme\orders",
        "POST /v1/files/%c0%ae%c0%ae/tenants/acme/orders",
        "POST /v1/files/a x-original-url",
        "POST /v1/files/a?_method=PUT",
        "POST //v1/tenants/acme/orders",
        "POST v1/tenants/acme/orders",
        "POST /v1/tenants/acme/orders//",
        "POST /v1/tenants/Acme/orders",
        "POST /v1/tenants/acme/orders?quantity=900",
        "POST /v1/tenants/acme/orders upgrade",
        "PUT /v1/tenants/acme/orders/a%00",
        "PUT /v1/tenants/acme/orders/a%20",
        "PUT /v1/tenants/acme/orders/a#b",
        "PUT /v1/tenants/acme/orders/a content-range",
        "GET /v1/tenants/acme/orders/a x-http-method-override",
        "GET /v1/tenants/acme/orders/a x_http_method_override",
        "GET /v1/tenants/acme/orders/a?a=1;%5Fmethod=DELETE",
        "GET /v1/tenants/acme/orders/a?.METHOD=%zz",
    ] {
        assert_eq!(read(request), "400", "{request}");
    }
}

#[test]
fn a_fault_in_a_route_is_named_with_its_line() {
    let judged = "resource: a.io/v1/bs";
    for (first, more, message) in [
        ("POST /a", "", "4: routes[0].resource: required, unless pass is true"),
        ("POST /a", "resorce: x", "5: routes[0].resorce: unknown field `resorce`, expected one of"),
        ("POST /a", "resource: orders", "5: routes[0].resource: expected GROUP/VERSION/PLURAL"),
        ("POST /a", "resource: a.io/v1/Order", "5: routes[0].resource: expected GROUP/VERSION/PLURAL"),
        ("POST /a", "match: POST /b", "5: "),
        (
            "POST /a",
            "pass: true\n  body: spec",
            "5: routes[0].pass: a route that passes is not judged, and takes no body",
        ),
        ("POST /a", "pass: 'no'", "5: routes[0].pass: invalid type: string"),
        ("/a", judged, "4: routes[0].match: expected a method in capitals and a path"),
        ("post /a", judged, "4: routes[0].match: expected a method in capitals and a path"),
        ("GET /a", judged, "4: routes[0].match: GET is a read, which always passes"),
        ("MOVE /a", judged, "4: routes[0].match: only POST, PUT, PATCH and DELETE can be judged"),
        ("POST a", judged, "4: routes[0].match: a path must start with a slash"),
        ("POST /a//b", judged, "4: routes[0].match: a segment may not be empty"),
        ("POST /a/*", judged, "4: routes[0].match: \"*\" is no segment"),
        ("POST /a/:id", judged, "4: routes[0].match: \":id\" is no segment"),
        ("POST /a/{name}.json", judged, "4: routes[0].match: \"{name}.json\" is no segment"),
        ("POST /{a}/{a}", judged, "4: routes[0].match: {a} stands twice"),
        ("POST /{a...}/b", "pass: true", "4: routes[0].match: a {variable...} must come last"),
        ("POST /{a...}", judged, "4: routes[0].match: only a route that passes may have"),
        ("DELETE /a/{id}", judged, "4: routes[0].match: it needs {name} in its path"),
    ] {
        let error = parse(&format!("- match: {first}\n  {more}\n")).err().unwrap();
        assert!(error.starts_with(&format!("r.yaml:{message}")), "{error}");
    }
    for (setting, message) in [
        ("operation: DELETE", "operation: a PUT cannot be that"),
        (
            "operation: CONNECT",
            "operation: unknown variant `CONNECT`, expected one of `CREATE`, `UPDATE`, `DELETE`",
        ),
        ("body: metadata.labels", "body: admitd writes metadata itself"),
        ("body: .spec", "body: expected up to 16 field names"),
        ("name: x", "name: the path has {name} already"),
        ("namespace: Shop", "namespace: a namespace must be"),
        ("stored: /a/{id}", "stored: nothing gives {id} a value"),
    ] {
        let error = parse(&format!("- match: PUT /a/{{name}}\n  {judged}\n  {setting}\n")).err().unwrap();
        assert!(error.starts_with(&format!("r.yaml:6: routes[0].{message}")), "{error}");
    }
}

#[test]
fn no_request_may_match_two_routes() {
    let pair = |other| {
        parse(&format!("- {{match: 'POST /a/{{b}}/c', pass: true}}\n- {{match: '{other}', pass: true}}"))
    };
    for other in ["POST /a/b/c/", "POST /A/{x}/C", "POST /{all...}", "POST /a/b/{rest...}"] {
        let error = pair(other).err().unwrap();
        assert_eq!(error, "r.yaml:5: routes[1].match: a request could match both this and routes[0]");
    }
    for other in ["PUT /a/b/c", "POST /a/b", "POST /a/{b}/d", "POST /a/b/c/{rest...}"] {
        assert!(pair(other).is_ok(), "{other}");
    }
}

#[test]
fn another_version_or_a_second_document_is_refused() {
    let error = |text: &str| format::parse(Path::new("r.yaml"), text.as_bytes()).err().unwrap().to_string();
    assert_eq!(
        error(&HEADER.replace("v1", "v2")),
        "r.yaml:1: expected apiVersion: admitd/v1 and kind: Routes"
    );
    assert_eq!(error(&format!("{HEADER}---\n{HEADER}")), "r.yaml: expected one document, found 2");
    assert_eq!(error(""), "r.yaml: expected one document, found 0");
}
