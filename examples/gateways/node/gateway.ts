// An orders API that keeps its tenants to itself, and stores what admitd admits: node gateway.js PORT ADMITD
import { createServer, type IncomingMessage } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";

import { credentials, loadPackageDefinition, status } from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";

import type { ProtoGrpcType } from "./generated/admission.js";
import type { Attributes } from "./generated/admitd/v1/Attributes.js";
import type { Decision__Output as Decision } from "./generated/admitd/v1/Decision.js";

const ROUTE = /^\/v1\/tenants\/([a-z0-9-]+)(\/orders(?:\/([a-z0-9-]+))?)?$/;
const COUNT = "count/orders.shop.example.com";
const MAX_BODY = 64 << 10;
const TIMEOUT_MS = 10_000;

const [port, address] = process.argv.slice(2);
if (!address) throw new Error("usage: node gateway.js PORT ADMITD");
const proto = join(import.meta.dirname, "../../../proto/admitd/v1/admission.proto");
const api = loadPackageDefinition(loadSync(proto, { defaults: true, enums: String })) as unknown as ProtoGrpcType;
const admitd = new api.admitd.v1.AdmissionService(address, credentials.createInsecure());

type Plan = { region: string; maxQuantity: number; maxOrders: number };
type Order = { id: string };

/** Why a request ends, with the HTTP status that says so. */
class Refusal extends Error {
  constructor(readonly code: number, message: string) {
    super(message);
  }
}

/** Resolves only to a decision that allows. An error is no decision. */
function review(attributes: Attributes): Promise<Decision> {
  return new Promise((resolve, reject) => {
    admitd.Review({ attributes }, { deadline: Date.now() + TIMEOUT_MS }, (error, reply) => {
      if (error?.code === status.INVALID_ARGUMENT) return reject(new Refusal(400, error.details));
      if (error || !reply?.decision) return reject(new Refusal(503, "admission gave no decision"));
      if (reply.decision.allowed) return resolve(reply.decision);
      // A webhook may deny with any code.
      const { code = 0, message = "" } = reply.decision.status ?? {};
      reject(new Refusal(Math.min(Math.max(code, 400), 599), message));
    });
  });
}

/** Stands for rows in a database. */
class Tenant {
  readonly orders = new Map<string, Order>();
  private used = 0;
  private lastTransaction: Promise<unknown> = Promise.resolve();

  constructor(readonly name: string, public plan: Plan) {}

  /** Reads, asks and stores in one transaction, so that racing orders cannot share the last of a quota. */
  write(operation: "CREATE" | "UPDATE" | "DELETE", id: string, order: Order | undefined, username: string) {
    const transaction = this.lastTransaction.then(async () => {
      const stored = this.orders.get(id);
      if (stored && operation === "CREATE") throw new Refusal(409, "the order exists");
      if (!stored && operation !== "CREATE") throw new Refusal(404, "no such order");
      const decision = await review({
        operation: `OPERATION_${operation}`,
        object: this.wrap(order),
        oldObject: this.wrap(stored),
        userInfo: { username },
        context: this.context(),
      });
      for (const charge of decision.charges) this.used += Number(charge.amounts[COUNT] ?? 0);
      if (order) this.orders.set(id, decision.object ? JSON.parse(decision.object).spec : order);
      else this.orders.delete(id);
      return this.orders.get(id);
    });
    this.lastTransaction = transaction.catch(() => undefined);
    return transaction;
  }

  /** All that admitd is to know of this tenant, for one request. */
  private context(): string[] {
    const { name: namespace, plan, used } = this;
    const usage = { hard: { [COUNT]: `${plan.maxOrders}` }, used: { [COUNT]: `${used}` } };
    return [
      { kind: "Namespace", metadata: { name: namespace, labels: { region: plan.region } } },
      { kind: "ConfigMap", metadata: { namespace, name: "limits" }, data: { maxQuantity: `${plan.maxQuantity}` } },
      { kind: "ResourceQuota", metadata: { namespace, name: "orders" }, status: usage },
    ].map((object) => JSON.stringify({ apiVersion: "v1", ...object }));
  }

  private wrap(order?: Order): string {
    if (!order) return "";
    const metadata = { namespace: this.name, name: order.id };
    return JSON.stringify({ apiVersion: "shop.example.com/v1", kind: "Order", metadata, spec: order });
  }
}

const tenants = new Map<string, Tenant>();

/** The body, which must have fields of these types. */
async function read<T>(request: IncomingMessage, required: Record<keyof T, "string" | "number">): Promise<T> {
  if (!(Number(request.headers["content-length"]) <= MAX_BODY)) throw new Refusal(413, "the body is too large");
  const body = Object(await json(request).catch(() => Promise.reject(new Refusal(400, "the body is not JSON"))));
  if (Object.entries(required).every(([key, type]) => typeof body[key] === type)) return body;
  throw new Refusal(400, `the body needs ${Object.keys(required).join(", ")}`);
}

async function act(request: IncomingMessage): Promise<[number, object | undefined]> {
  const [, name, orders, id] = ROUTE.exec(request.url ?? "") ?? [];
  if (!name) throw new Refusal(404, "no such path");
  if (!orders && request.method === "PUT") {
    const plan = await read<Plan>(request, { region: "string", maxQuantity: "number", maxOrders: "number" });
    tenants.set(name, Object.assign(tenants.get(name) ?? new Tenant(name, plan), { plan }));
    return [200, plan];
  }
  const methods = id ? ["GET", "PUT", "DELETE"] : ["POST"];
  if (!orders || !methods.includes(request.method ?? "")) throw new Refusal(405, "no such method");
  const tenant = tenants.get(name);
  if (!tenant) throw new Refusal(404, "no such tenant");
  const user = String(request.headers["x-remote-user"] ?? "");
  if (request.method === "GET") {
    if (!tenant.orders.has(id)) throw new Refusal(404, "no such order");
    return [200, tenant.orders.get(id)];
  }
  if (request.method === "DELETE") return [204, await tenant.write("DELETE", id, undefined, user)];
  const order = await read<Order>(request, { id: "string" });
  if (!/^[a-z0-9-]+$/.test(order.id) || order.id !== (id ?? order.id)) {
    throw new Refusal(400, "id must be lower-case letters, digits and hyphens, and agree with the path");
  }
  return [id ? 200 : 201, await tenant.write(id ? "UPDATE" : "CREATE", order.id, order, user)];
}

createServer(async (request, response) => {
  const [code, body] = await act(request).catch((error: Error): [number, object] => {
    const code = error instanceof Refusal ? error.code : 500;
    return [code, { status: code, detail: error.message }];
  });
  const type = code < 400 ? "application/json" : "application/problem+json";
  response.writeHead(code, { "content-type": type }).end(JSON.stringify(body));
}).listen(Number(port), "127.0.0.1");
