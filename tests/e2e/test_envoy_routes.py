"""`--routes`: an ordinary REST API behind the shipped Envoy configuration."""

import json
import threading
from contextlib import ExitStack, closing
from http.server import ThreadingHTTPServer

import pytest

from harness import ROOT, manifest, write_list
from proxy import NEWEST, Proxy
from test_envoy_rest import Api, bearer, rest_settings

HERE = f"{ROOT}/tests/e2e"
PARCELS = "/v1/depots/north/parcels"
MERGE = "application/merge-patch+json"
STORED = {"id": "a", "kilos": 1, "to": {"city": "Oslo", "zip": "0150"}, "sentAt": "noon"}
only_newest = pytest.mark.parametrize("envoy", [NEWEST], ids=str, scope="module")


class PlainApi(Api):
    """Serves what a test has stored, and answers each write as the test has said, without acting on it."""

    def answer(self):
        server, body = self.server, self.read_body()
        if self.command == "GET":
            code, headers = 200 if self.path in server.objects else 404, {"ETag": server.etag}
        else:
            server.writes.append((self.command, self.path, json.loads(body or "null")))
            server.last_headers, server.last_body = self.headers, body
            code, headers = server.verdict
        text = json.dumps(server.objects.get(self.path)).encode()
        self.send_response(code)
        for name, value in (headers | {"Content-Length": len(text)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer


@pytest.fixture(scope="module")
def running_api():
    with ThreadingHTTPServer(("127.0.0.1", 0), PlainApi) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def api(running_api):
    vars(running_api).update(objects={f"{PARCELS}/a": STORED}, writes=[], etag='"7"', verdict=(200, {}))
    return running_api


def start_proxy(home, api, envoy, *flags):
    proxy = Proxy(home, "rest", rest_settings(home, api.server_port), f"--ext-proc-upstream=http://127.0.0.1:{api.server_port}",
                  f"--routes={HERE}/routes.yaml", f"--state={HERE}/routes-state.yaml", "--validate=strict", *flags, envoy=envoy)
    proxy.tls.load_verify_locations(home / "ca.crt")
    proxy.headers["authorization"] = bearer("ann")
    return closing(proxy)


@pytest.fixture(scope="module")
def rest(running_api, envoy, tmp_path_factory):
    with start_proxy(tmp_path_factory.mktemp("routes"), running_api, envoy) as proxy:
        yield proxy


@pytest.fixture
def start(api, envoy, tmp_path):
    with ExitStack() as cleanup:
        yield lambda *flags: cleanup.enter_context(start_proxy(tmp_path, api, envoy, *flags))


def refusal(reply):
    assert reply.headers["content-type"] == "application/problem+json" and reply.json()["status"] == reply.code
    return reply.code, reply.json()["detail"]


def test_the_api_gets_its_own_body_with_mutations_and_defaults_at_one_path(rest, api):
    reply = rest.send("POST", "/v1/depots/%6eorth/parcels/?%6eotify=a+b", {"id": "b", "kilos": 9}, "Application/JSON; charset=utf-7")
    assert reply.code == 200 and "north/b: CREATE by ann" in reply.headers["warning"]
    assert api.writes == [("POST", f"{PARCELS}?notify=a%20b", {"id": "b", "kilos": 9, "heavy": True, "speed": "slow"})]
    assert api.last_headers["content-type"] == "application/json" and "if-none-match" not in api.last_headers

    untouched = b'{"speed": "fast",  "kilos": 1.50}'
    assert rest.send("POST", PARCELS, untouched).code == 200 and api.last_body == untouched


def test_a_refusal_is_a_problem_that_names_the_bodys_field(rest, api):
    assert rest.send("POST", PARCELS, {"kilos": -1}).json()["errors"][0]["field"] == "kilos"
    for method, target, body, options, code, detail in [
        ("POST", PARCELS, {"kilos": 99}, {}, 422, "too heavy"),
        ("POST", PARCELS, {"kilos": 1, "Kilos": 99}, {}, 400, 'unknown field "Kilos", did you mean "kilos"?'),
        ("POST", PARCELS, {"kilos": 1, "_method": "DELETE"}, {}, 400, 'unknown field "_method"'),
        ("POST", PARCELS, b'{"kilos": 99, "kilos": 1}', {}, 400, "duplicate key"),
        ("POST", PARCELS, b'{"kilos": 1} {"kilos": 99}', {}, 400, "trailing characters"),
        ("POST", PARCELS, [{"kilos": 99}], {}, 400, "must be an object"),
        ("POST", PARCELS, None, {}, 400, "not valid JSON"),
        ("POST", PARCELS, {"kilos": 1, "depot": "south"}, {}, 400, 'depot is "south", and the request is for "north"'),
        ("POST", PARCELS, {"kilos": 1, "id": "../../x"}, {}, 400, "is no name"),
        ("POST", PARCELS, {"kilos": 1, "id": "a"}, {}, 409, '"a" exists already'),
        ("POST", PARCELS, {"kilos": 1, "speed": "labelled"}, {}, 500, "it changes more than spec"),
        ("POST", PARCELS, {"kilos": 1, "speed": "renamed", "id": "b"}, {}, 500, 'id is "other"'),
        ("POST", PARCELS, {"kilos": 1}, {"content_type": "application/x-www-form-urlencoded"}, 415, "application/json"),
        ("POST", PARCELS, {"kilos": 1}, {"content_type": None}, 415, "application/json"),
        ("POST", PARCELS, {"kilos": 1}, {"content_encoding": "gzip"}, 415, "content-encoding"),
        ("POST", PARCELS, {"kilos": 1}, {"authorization": None}, 401, "verified"),
        ("POST", f"{PARCELS}?kilos=99", {"kilos": 1}, {}, 400, 'no query parameter "kilos"'),
        ("POST", "/v1/depots/west/parcels", {"kilos": 1}, {}, 404, 'namespaces "west" not found'),
        ("POST", "/v1/undefined", {}, {}, 500, "no CRD in the state defines"),
        ("POST", "/api/v1/namespaces/default/configmaps", {}, {}, 403, "no route"),
        ("POST", "/v1/files/../depots/north/parcels", {"kilos": 99}, {}, 400, "the path cannot be judged"),
        ("GET", f"{PARCELS}/a", None, {"x_http_method_override": "DELETE"}, 400, "not supported"),
        ("PUT", f"{PARCELS}/a", {"kilos": 1, "id": "b"}, {}, 400, 'id is "b", and the request is for "a"'),
        ("PATCH", f"{PARCELS}/a", {"kilos": 99}, {}, 422, "too heavy"),
        ("PATCH", f"{PARCELS}/a", {"sentAt": None}, {}, 400, 'unknown field "sentAt"'),
        ("PATCH", f"{PARCELS}/a", [], {"content_type": "application/json-patch+json"}, 415, MERGE),
        ("PATCH", f"{PARCELS}/absent", {}, {}, 404, "not found"),
        ("DELETE", f"{PARCELS}/a", {"all": True}, {}, 400, "cannot have a body"),
        ("DELETE", PARCELS, None, {}, 403, "no route"),
    ]:
        got = refusal(rest.send(method, target, body, **options))
        assert got[0] == code and detail in got[1], (method, target, body, got)
    assert api.writes == []


def test_reads_and_routes_that_pass_are_not_judged(rest, api):
    assert rest.send("GET", f"{PARCELS}/a", authorization=None).json() == STORED
    assert rest.send("POST", "/v1/%66iles/a/b?x=1", ["any"], "text/plain", authorization=None).code == 200
    assert api.writes == [("POST", "/v1/files/a/b?x=1", ["any"])]


def test_a_put_is_an_update_of_what_is_stored_or_else_a_create(rest, api):
    assert "UPDATE by ann from 1" in rest.send("PUT", f"{PARCELS}/a", {"kilos": 2}).headers["warning"]
    assert (api.last_headers["if-match"], api.last_headers["if-none-match"]) == ('"7"', None)
    assert "north/b: CREATE" in rest.send("PUT", f"{PARCELS}/b", {"kilos": 2}).headers["warning"]
    assert (api.last_headers["if-match"], api.last_headers["if-none-match"]) == (None, "*")
    # This API takes a second spelling of the name.
    api.objects[f"{PARCELS}/a.json"] = STORED
    assert refusal(rest.send("PUT", f"{PARCELS}/a.json", {"kilos": 2}))[0] == 409
    assert len(api.writes) == 2


@pytest.mark.parametrize("content_type", [MERGE, "application/json"])
def test_a_patch_is_judged_by_its_result_and_gives_changed_fields_whole(rest, api, content_type):
    assert rest.send("PATCH", f"{PARCELS}/a", {"kilos": 9, "to": {"zip": "0151"}}, content_type).code == 200
    assert api.writes == [("PATCH", f"{PARCELS}/a", {"kilos": 9, "heavy": True, "to": {"city": "Oslo", "zip": "0151"}})]
    assert (api.last_headers["content-type"], api.last_headers["if-match"]) == (content_type, '"7"')


def test_a_delete_is_judged_by_what_is_stored(rest, api):
    api.objects[f"{PARCELS}/kept"] = {"kilos": 1, "speed": "keep"}
    for method, suffix in [("DELETE", ""), ("POST", "/cancel")]:
        assert "must be kept" in refusal(rest.send(method, f"{PARCELS}/kept{suffix}", content_type=None))[1]
        assert "DELETE by ann from 1" in rest.send(method, f"{PARCELS}/a{suffix}", content_type=None).headers["warning"]
        assert api.last_headers["if-match"] == (None if suffix else '"7"')
    assert api.writes == [("DELETE", f"{PARCELS}/a", None), ("POST", f"{PARCELS}/a/cancel", None)]


def test_only_a_conflict_that_the_caller_did_not_ask_for_is_to_be_sent_again(rest, api):
    def put(name="a", **headers):
        return rest.send("PUT", f"{PARCELS}/{name}", {"kilos": 2}, **headers).code

    assert [put(if_match='"8"'), put(if_none_match="*"), put("absent", if_match="*")] == [412] * 3 and api.writes == []
    assert put(if_match='"7", "8"') == 200 and api.last_headers["if-match"] == '"7"'
    api.verdict = 412, {}
    assert [put(), put(if_match="*"), put("absent")] == [429] * 3
    assert [put(if_match='"7"'), put("absent", if_none_match="*")] == [412] * 2
    api.verdict = 409, {}
    assert put() == 409
    api.etag, api.verdict = 'W/"7"', (200, {})
    assert put() == 200 and "if-match" not in api.last_headers


def test_a_body_may_tell_the_namespace_and_a_stored_object_may_be_wrapped(rest, api):
    api.objects["/v2/lookup/7"] = {"data": {"id": 7, "depot": "north", "kilos": 3}}
    assert "north/x: CREATE" in rest.send("POST", "/v2/parcels", {"id": "x", "depot": "north", "kilos": 1}).headers["warning"]
    assert "north/7: UPDATE by ann from 3" in rest.send("PATCH", "/v2/parcels/7", {"kilos": 2}).headers["warning"]
    assert refusal(rest.send("POST", "/v2/parcels", {"kilos": 1})) == (400, "depot is required")
    assert refusal(rest.send("PATCH", "/v2/parcels/7", {"depot": None})) == (400, "depot is required")
    assert refusal(rest.send("PATCH", "/v2/parcels/7", {"depot": "default"}))[0] == 409
    assert len(api.writes) == 2


@only_newest
def test_only_a_caller_without_credentials_is_anonymous(start, api):
    rest = start("--ext-proc-allow-anonymous")
    assert "by system:anonymous" in rest.send("POST", PARCELS, {"kilos": 1}, authorization=None).headers["warning"]
    assert "by ann" in rest.send("POST", PARCELS, {"kilos": 1}).headers["warning"]
    assert rest.send("POST", PARCELS, {"kilos": 1}, authorization=bearer("")).code == 401


@only_newest
def test_rbac_decides_before_anything_is_read(start, api):
    rest = start("--ext-proc-authorize")
    assert rest.send("PUT", f"{PARCELS}/a", {"kilos": 2}).code == 200
    assert refusal(rest.send("PUT", f"{PARCELS}/b", {"kilos": 2}))[0] == 404
    assert 'User "ann" cannot delete' in refusal(rest.send("DELETE", f"{PARCELS}/absent"))[1]
    assert len(api.writes) == 1


def test_the_ledger_follows_what_the_api_answers(start, api, tmp_path):
    quota = manifest("v1", "ResourceQuota", "one", "north", spec={"hard": {"count/parcels.post.example.com": "1"}})
    rest = start(f"--state={write_list(tmp_path / 'quota.json', [quota])}", f"--store={tmp_path}/store.db", "--charge-quota")

    def answered(code, method, name):
        api.verdict = code, {}
        return rest.send(method, f"{PARCELS}/{name}", None if method == "DELETE" else {"kilos": 1}).code

    # admitd itself refuses this one after it has been charged.
    assert rest.send("POST", PARCELS, {"kilos": 1, "speed": "labelled"}).code == 500
    assert [answered(code, "PUT", f"n{code}") for code in (307, 409, 500, 503)] == [307, 409, 500, 503]
    assert [answered(504, "PUT", "b"), answered(201, "PUT", "c")] == [504, 403]
    api.objects[f"{PARCELS}/b"] = {"kilos": 1}
    for code in (409, 504):
        assert [answered(code, "DELETE", "b"), answered(201, "PUT", "c")] == [code, 403]
    assert [answered(404, "DELETE", "b"), answered(201, "PUT", "c")] == [404, 201]
