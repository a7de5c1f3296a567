// Has admitd judge each write to the orders API, and forwards the order as admitd has left it.

const ROUTE = /^\/v1\/tenants\/([a-z0-9-]+)\/orders(?:\/([a-z0-9-]+))?$/;
const OPERATIONS = { POST: "CREATE", PUT: "UPDATE", DELETE: "DELETE" };

/** Why a request ends, with the HTTP status that says so. */
function refusal(status, detail) {
  return Object.assign(new Error(detail), { status });
}

/** Without a body of its own, a subrequest would send the caller's. */
function call(r, method, path, body) {
  return r.subrequest(path, { method, body: body ? JSON.stringify(body) : "" });
}

function readOrder(r, id) {
  if (!/^application\/json *(;|$)/i.test(r.headersIn["Content-Type"])) throw refusal(415, "expected application/json");
  let order;
  try {
    order = JSON.parse(r.requestText);
  } catch (error) {
    throw refusal(400, "the body is not JSON");
  }
  if (!order || typeof order.id !== "string" || !/^[a-z0-9-]+$/.test(order.id) || order.id !== (id || order.id)) {
    throw refusal(400, "id must be lower-case letters, digits and hyphens, and agree with the path");
  }
  return order;
}

function wrap(tenant, order) {
  const metadata = { namespace: tenant, name: order && order.id };
  return order && { apiVersion: "shop.example.com/v1", kind: "Order", metadata, spec: order };
}

/** Returns only a decision that allows. A denial is a 200 too, and any other status is no decision. */
async function review(r, attributes) {
  const reply = await call(r, "POST", "/admitd/v1/review", { attributes });
  if (reply.status === 400) throw refusal(400, JSON.parse(reply.responseText).detail);
  if (reply.status !== 200) throw refusal(503, "admission gave no decision");
  const decision = JSON.parse(reply.responseText).decision;
  // A webhook may deny with any code.
  if (!decision.allowed) throw refusal(Math.min(Math.max(decision.status.code, 400), 599), decision.status.message);
  return decision;
}

/** The API's answer. */
async function forward(r) {
  const route = ROUTE.exec(r.uri);
  if (!route) throw refusal(404, "no such path");
  const tenant = route[1], id = route[2], path = `/api${route[0]}`, operation = OPERATIONS[r.method];
  if (r.method === "GET") return call(r, "GET", path);
  if (!operation || (operation === "CREATE") === Boolean(id)) throw refusal(403, "no such write");

  const sent = operation === "DELETE" ? undefined : readOrder(r, id);
  let stored;
  if (id) {
    const reply = await call(r, "GET", path);
    if (reply.status !== 200) return reply;
    stored = JSON.parse(reply.responseText);
    // The write is to land on the version that is judged, which must also be the one that the caller means.
    r.variables.if_match = reply.headersOut.ETag || "";
    if (!["*", r.variables.if_match].includes(r.headersIn["If-Match"] || "*")) throw refusal(412, "the order has changed");
  }

  const userInfo = { username: "system:anonymous" }; // With auth_basic, this is r.variables.remote_user.
  const decision = await review(r, { operation, userInfo, object: wrap(tenant, sent), oldObject: wrap(tenant, stored) });
  const reply = await call(r, r.method, path, decision.object ? decision.object.spec : sent);

  // An order that is already gone is as good as deleted, and a write whose answer is lost may have been stored.
  const mayBeDone = operation === "DELETE" ? [404, 410] : [502, 504];
  if (decision.receipt && reply.status >= 400 && !mayBeDone.includes(reply.status)) {
    const undone = await call(r, "POST", "/admitd/v1/undo", { receipt: decision.receipt });
    if (undone.status !== 200) r.error(`admitd did not undo a charge: ${undone.status}`);
  }
  return reply;
}

async function handle(r) {
  try {
    const reply = await forward(r);
    ["Content-Type", "ETag"].forEach((name) => (r.headersOut[name] = reply.headersOut[name] || ""));
    r.return(reply.status, reply.responseText);
  } catch (error) {
    if (!error.status) r.error(String(error));
    const status = error.status || 500;
    r.headersOut["Content-Type"] = "application/problem+json";
    r.return(status, JSON.stringify({ status, detail: error.status ? error.message : "the proxy failed" }));
  }
}

export default { handle };
