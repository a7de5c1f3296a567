"""The ways in which a request could mean one thing to admitd, and another to Envoy or the API server."""

import gzip
import json
from base64 import urlsafe_b64encode
from contextlib import closing

import grpc
import pytest

from cluster import TOKEN
from harness import eventually, manifest, run, webhook_configuration, write_list
from hooks import Hooks

RBAC = "rbac.authorization.k8s.io/v1"
MERGE, STRATEGIC, JSON_PATCH, APPLY = (f"application/{name}" for name in (
    "merge-patch+json", "strategic-merge-patch+json", "json-patch+json", "apply-patch+yaml"))
SIGNER = {"impersonate_user": "ann", "impersonate_group": "signers"}


def config_map(name="c", labels=None, **fields):
    return manifest("v1", "ConfigMap", name, metadata={"labels": labels or {}}, **fields)


BAD = config_map(labels={"bad": ""})


@pytest.fixture
def space(cluster):
    """A new namespace, in which the group `signers` may do anything."""
    class Space:
        name = cluster.namespace()
        maps = f"/api/v1/namespaces/{name}/configmaps"

        def stored(self):
            return {item["metadata"]["name"]: item for item in cluster.must("GET", self.maps)["items"]}

        def add(self, obj):
            return cluster.must("POST", self.maps, obj)

        def grant(self, subject, *verbs):
            kind, name = subject.split("/")
            cluster.create(manifest(RBAC, "Role", name, self.name, rules=[{"apiGroups": ["*"], "resources": ["*"], "verbs": verbs}]))
            cluster.create(manifest(RBAC, "RoleBinding", name, self.name, roleRef={"kind": "Role", "name": name},
                                    subjects=[{"kind": kind, "name": name}]))
            review = {"spec": {"user": name, "groups": [name], "resourceAttributes": {"namespace": self.name, "verb": verbs[0], "resource": "a"}}}
            eventually(lambda: cluster.must("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", review)["status"]["allowed"])

    space = Space()
    space.grant("Group/signers", "*")
    return space


@pytest.mark.parametrize(("path", "code"), [
    ("/api/v1/namespaces/NS/config%6daps", 422), ("/%61pi/v1/namespaces/NS/configmaps", 422),
    ("/api/v1/namespaces/NS/configmaps/", 422), ("/api/v1/namespaces/NS/configmaps//", 422),
    ("/api/v1/namespaces/NS%2Fconfigmaps", 400), ("/api/v1/namespaces/NS//configmaps", 400),
    ("/api/v1/namespaces/NS/./configmaps", 400), ("/api/v1/namespaces/NS/x/../configmaps", 400),
    ("/api/v1/namespaces/NS/configmaps;x", 400), ("/api/v1/namespaces/NS/ConfigMaps", 400),
    ("//api/v1/namespaces/NS/configmaps", 400), ("/api/v1/configmaps", 404),
])
def test_no_spelling_of_a_path_gets_past_the_chain(proxy, space, path, code):
    assert proxy.send("POST", path.replace("NS", space.name), BAD).code == code
    assert not space.stored()


def test_a_name_is_decoded_once(cluster, proxy, space):
    role = cluster.create(manifest(RBAC, "Role", "system:a", space.name))
    assert proxy.send("PATCH", cluster.path(role).replace(":", "%3A"), {"metadata": {"labels": {"bad": ""}}}, MERGE).code == 422
    assert proxy.send("PATCH", cluster.path(role).replace(":", "%3A"), {"metadata": {"labels": {"a": ""}}}, MERGE).code == 200


@pytest.mark.parametrize(("query", "body", "code"), [
    ("dryRun=All", None, 200), ("dry%52un=All", None, 200), ("", {"dryRun": ["All"]}, 200),
    ("dryRun=All;a=b", None, 422), ("dryrun=All", None, 422), ("dryRun=All", {"gracePeriodSeconds": 0}, 422), ("", None, 422),
])
def test_only_a_real_dry_run_is_judged_as_one(proxy, space, query, body, code):
    space.add(config_map(labels={"keep": ""}))
    assert proxy.send("DELETE", f"{space.maps}/c?{query}", body).code == code
    assert "c" in space.stored()


def test_a_collection_is_judged_by_each_item(proxy, space):
    space.add(config_map("kept", {"keep": ""}))
    space.add(config_map("spare", {"spare": ""}))
    assert proxy.send("DELETE", space.maps).code == 422
    assert list(space.stored()) == ["kept", "spare"]
    assert proxy.send("DELETE", f"{space.maps}?labelSelector=spare").code == 200
    assert list(space.stored()) == ["kept"]


@pytest.mark.parametrize(("body", "content_type", "code"), [
    (b'{"metadata":{"labels":{"bad":""}},"metadata":{"name":"c"}}', "application/json", 400),
    (b'{"metadata":{"name":"c"', "application/json", 400),
    (b"metadata: {name: c, labels: &l {bad: ''}}\n---\nmetadata: {name: c}", "application/yaml", 422),
    (json.dumps(BAD).encode(), None, 422), (json.dumps(BAD).encode(), "Application/JSON; charset=utf-8", 422),
    (b"{}", "application/cbor", 415), (b"a=b", "application/x-www-form-urlencoded", 415),
    (b"k8s\0\xff", "application/vnd.kubernetes.protobuf", 400),
    (b'{"kind":"Secret","metadata":{"name":"c"}}', "application/json", 400),
    (b'{"metadata":{"name":"c","namespace":"default"}}', "application/json", 400),
    (None, "application/json", 400),
])
def test_a_body_is_judged_or_refused_with_a_status(proxy, space, body, content_type, code):
    reply = proxy.send("POST", space.maps, body, content_type)
    assert (reply.code, reply.headers["content-type"], reply.json()["kind"]) == (code, "application/json", "Status")
    assert not space.stored()


def test_what_is_stored_is_what_was_judged(proxy, space):
    assert proxy.send("POST", space.maps, gzip.compress(b"{}"), content_encoding="gzip").code == 415
    assert proxy.send("POST", space.maps, b"metadata: {name: yaml}\nimmutable: yes", "application/yaml").code == 201
    assert proxy.send("POST", space.maps, {"Kind": "Secret", "metadata": {"name": "kind", "labels": {"bad": ""}}}).code == 422
    assert proxy.send("POST", space.maps, {"metadata": {"name": "case", "Labels": {"bad": ""}}}).code == 201
    assert proxy.send("PUT", f"{space.maps}/case", config_map("yaml")).code == 400
    assert proxy.send("GET", f"{space.maps}/case", x_http_method_override="DELETE").code == 200
    assert space.stored()["yaml"]["immutable"] is True and "labels" not in space.stored()["case"]["metadata"]


def test_the_chain_sees_defaults_and_a_secrets_string_data(proxy, space):
    secret = manifest("v1", "Secret", "s", metadata={"labels": {"echo": ""}}, stringData={"a": "b"})
    assert r'{\"a\":\"Yg==\"}' in proxy.send("POST", f"/api/v1/namespaces/{space.name}/secrets", secret).headers["warning"]


def test_a_large_body_passes_and_a_larger_one_is_refused(proxy, space, cluster, tmp_path):
    padded = json.dumps(config_map()).encode() + b" " * 1_500_000
    assert proxy.send("POST", space.maps, padded, **SIGNER).code == 201
    # kubectl speaks HTTP/2, over which Envoy buffers more than its limit.
    (tmp_path / "huge.json").write_bytes(json.dumps(config_map("huge")).encode() + b" " * 5_000_000)
    refused = run("kubectl", f"--kubeconfig={cluster.kubeconfig(server=proxy.url)}", "create", "--raw", space.maps,
                  "-f", tmp_path / "huge.json", check=False)
    assert "limit is 3145728" in refused.stderr
    assert list(space.stored()) == ["c"]


def test_a_body_with_trailers_is_judged(proxy, space):
    def call(obj):
        return proxy.send_with_trailers(space.maps, json.dumps(obj).encode())

    assert (call(BAD), call(config_map("good"))) == (422, 201)
    assert list(space.stored()) == ["good"]


@pytest.mark.parametrize(("content_type", "patch"), [
    (MERGE, {"metadata": {"labels": {"bad": ""}}}), (STRATEGIC, {"metadata": {"labels": {"bad": ""}}}), (APPLY, BAD),
    (JSON_PATCH, [{"op": "copy", "from": "/data", "path": "/metadata/labels"}]),
])
def test_a_patch_is_judged_by_its_result(proxy, space, content_type, patch):
    before = space.add(config_map(data={"bad": ""}))
    assert "the object is bad" in proxy.send("PATCH", f"{space.maps}/c?fieldManager=m", patch, content_type).text
    assert proxy.send("PATCH", f"{space.maps}/c?fieldManager=m", patch, content_type.upper()).code == 415
    assert space.stored()["c"]["metadata"] == before["metadata"]


@pytest.mark.parametrize("content_type", [MERGE, STRATEGIC, APPLY])
def test_a_caller_who_may_only_patch_gets_a_mutated_patch(cluster, proxy, space, content_type):
    space.grant("User/bob", "patch")
    space.add(config_map(labels={"owned": ""}))
    cluster.delete(manifest(RBAC, "RoleBinding", "signers", space.name))
    bob = SIGNER | {"impersonate_user": "bob"}
    eventually(lambda: proxy.send("GET", f"{space.maps}/c", **bob).code == 403)
    assert proxy.send("PATCH", f"{space.maps}/c?fieldManager=m", config_map(data={"a": "b"}), content_type, **bob).code == 200
    stored = space.stored()["c"]
    assert (stored["data"], stored["metadata"]["annotations"]) == ({"a": "b"}, {"writer": "bob"})
    assert [entry["manager"] for entry in stored["metadata"]["managedFields"] if "f:data" in entry["fieldsV1"]] == ["m"]
    assert proxy.send("PATCH", f"{space.maps}/new?fieldManager=m", config_map("new"), APPLY, **bob).code == 403


def test_a_put_that_creates_is_judged_as_a_create(proxy, space):
    lease = manifest("coordination.k8s.io/v1", "Lease", "l", metadata={"labels": {"echo": ""}})
    reply = proxy.send("PUT", f"/apis/coordination.k8s.io/v1/namespaces/{space.name}/leases/l", lease)
    assert reply.code == 201 and "CREATE" in reply.headers["warning"]


def test_a_put_that_creates_needs_the_permission_to_create(proxy, space):
    space.grant("User/bob", "update")
    lease = manifest("coordination.k8s.io/v1", "Lease", "l")
    reply = proxy.send("PUT", f"/apis/coordination.k8s.io/v1/namespaces/{space.name}/leases/l", lease, impersonate_user="bob")
    assert reply.code == 403 and 'cannot create resource "leases"' in reply.json()["message"]
    assert proxy.send("PUT", f"{space.maps}/c", config_map(), impersonate_user="bob").code == 404


def test_the_callers_own_conflict_stays_a_conflict(proxy, space):
    stale = space.add(config_map())
    assert proxy.send("PUT", f"{space.maps}/c", stale | {"data": {"a": "1"}}).code == 200
    assert proxy.send("PUT", f"{space.maps}/c", stale | {"data": {"a": "2"}}).code == 409


@pytest.mark.parametrize(("method", "body", "content_type"), [
    ("PUT", config_map(data={"a": "b"}), "application/json"), ("DELETE", None, None), ("PATCH", {"data": {"a": "b"}}, MERGE),
    ("PATCH", {"data": {"a": "b"}}, STRATEGIC), ("PATCH", config_map(data={"a": "b"}), APPLY),
    ("PATCH", [{"op": "add", "path": "/data", "value": {"a": "b"}}], JSON_PATCH),
])
def test_a_write_fails_if_its_object_changes_while_it_is_judged(cluster, racing, space, method, body, content_type):
    space.add(config_map())
    racing.meanwhile = lambda: cluster.must("PATCH", f"{space.maps}/c", {"data": {"first": ""}}, content_type=MERGE)
    reply = racing.send(method, f"{space.maps}/c?fieldManager=m", body, content_type)
    assert (reply.code, reply.headers["retry-after"]) == (429, "0")
    assert space.stored()["c"]["data"] == {"first": ""}


def test_an_apply_that_creates_fails_if_another_comes_first(racing, space):
    racing.meanwhile = lambda: space.add(config_map(data={"first": ""}))
    assert racing.send("PATCH", f"{space.maps}/c?fieldManager=m", config_map(data={"a": "b"}), APPLY).code == 429
    assert space.stored()["c"]["data"] == {"first": ""}


@pytest.fixture(scope="module")
def racing(start_proxy, envoy, tmp_path_factory):
    """A proxy whose webhook runs `meanwhile`. That also takes longer than Envoy's default timeout."""
    class Intruder(Hooks):
        def _next_reply(self, name, request):
            proxy.meanwhile()
            return {"delay": 0.3}

    home = tmp_path_factory.mktemp("racing")
    state = write_list(home / "state.json", Intruder(home).fill([webhook_configuration("Validating", "race")]))
    with closing(start_proxy(f"--state={state}", envoy=envoy)) as proxy:
        yield proxy


def test_nothing_is_revealed_before_authentication_and_authorization(cluster, proxy, space):
    space.add(config_map(labels={"keep": ""}))
    powerless = f"Bearer {cluster.token(space.name)}"
    for headers, code in [({"authorization": "Bearer wrong"}, 401), ({"authorization": None, "x_remote_user": "admin"}, 403),
                          ({"authorization": powerless}, 403), ({"authorization": powerless, **SIGNER}, 403)]:
        replies = [proxy.send("POST", space.maps, BAD, **headers), proxy.send("DELETE", f"{space.maps}/c", **headers),
                   proxy.send("PATCH", f"{space.maps}/absent", {}, STRATEGIC, **headers)]
        assert [reply.code for reply in replies] == [code] * 3
        assert not any("guard" in reply.text for reply in replies)


def test_a_websockets_token_may_come_as_a_protocol(proxy, space):
    offer = "v5.channel.k8s.io, base64url.bearer.authorization.k8s.io." + urlsafe_b64encode(TOKEN.encode()).decode().rstrip("=")
    reply = proxy.send("GET", f"/api/v1/namespaces/{space.name}/pods/web/exec?command=rm&command=-rf", authorization=None,
                       connection="upgrade", upgrade="websocket", sec_websocket_protocol=offer)
    assert "the command is bad" in reply.text


def test_a_write_that_nothing_handles_is_not_looked_at(proxy, space):
    def count(result):
        return proxy.admitd.metric("admitd_ext_proc_requests_total", result=result)

    before = count("passed"), count("refused")
    # This answer is the API server's own.
    assert proxy.send("POST", "/apis/authentication.k8s.io/v1/tokenreviews", b"{", authorization="Bearer wrong").code == 401
    assert (count("passed"), count("refused")) == (before[0] + 1, before[1])


def test_an_envoy_that_would_not_show_bodies_stores_nothing(start_proxy, space):
    changes = {"request_body_mode: BUFFERED": "request_body_mode: NONE", "allow_mode_override: true": ""}
    with closing(start_proxy(changes=changes)) as proxy:
        assert "request_body_mode: BUFFERED" in proxy.send("POST", space.maps, config_map()).json()["message"]
    assert not space.stored()


def test_a_stream_that_ends_undecided_ends_with_an_error(proxy):
    process = proxy.admitd.channel.stream_stream("/envoy.service.ext_proc.v3.ExternalProcessor/Process")
    with pytest.raises(grpc.RpcError, match="nothing was decided"):
        list(process(iter([]), timeout=30))


def test_the_clusters_own_webhooks_run_once_unless_a_flag_asks(cluster, create, proxy, start_proxy, space, tmp_path):
    hooks = Hooks(tmp_path)
    selector = {"matchLabels": {"kubernetes.io/metadata.name": space.name}}
    create(hooks.fill(webhook_configuration("Validating", "count", namespaceSelector=selector)))

    def calls(through):
        hooks.start({})
        assert through.send("POST", f"{space.maps}?dryRun=All", config_map()).code == 201
        return len(hooks.calls)

    with closing(start_proxy("--ext-proc-cluster-rules")) as twice:
        eventually(lambda: calls(twice) == 2)
    assert calls(proxy) == 1
