// Stores the objects that admitd admits: node gateway.js PORT ADMITD FOLDER
import { randomUUID } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { createServer, type IncomingMessage } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";

import { credentials, loadPackageDefinition, status } from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";

import type { ProtoGrpcType } from "./generated/admission.js";
import type { Attributes } from "./generated/admitd/v1/Attributes.js";
import type { Decision__Output as Decision } from "./generated/admitd/v1/Decision.js";

const MAX_BODY = 3 << 20;
const TIMEOUT_MS = 10_000;

const [port, address, folder] = process.argv.slice(2);
if (!folder) throw new Error("usage: node gateway.js PORT ADMITD FOLDER");
const proto = join(import.meta.dirname, "../../../proto/admitd/v1/admission.proto");
const api = loadPackageDefinition(loadSync(proto, { defaults: true, enums: String })) as unknown as ProtoGrpcType;
const admitd = new api.admitd.v1.AdmissionService(address, credentials.createInsecure());

/** Why a request ends, with the HTTP status that says so. */
class Refusal extends Error {
  constructor(readonly code: number, message: string) {
    super(message);
  }
}

/** Passes only a decision that allows. An error is no decision. */
function judge(rpc: "Admit" | "Validate", attributes: Attributes): Promise<Decision> {
  return new Promise((resolve, reject) => {
    admitd[rpc]({ attributes }, { deadline: Date.now() + TIMEOUT_MS }, (error, reply) => {
      if (error?.code === status.INVALID_ARGUMENT) return reject(new Refusal(400, error.details));
      if (error || !reply?.decision) return reject(new Refusal(503, "admission gave no decision"));
      if (reply.decision.allowed) return resolve(reply.decision);
      // A webhook may deny with any code.
      const { code = 0, message = "" } = reply.decision.status ?? {};
      reject(new Refusal(Math.min(Math.max(code, 400), 599), message));
    });
  });
}

async function create(request: IncomingMessage): Promise<object> {
  const namespace = /^\/namespaces\/([^/]+)$/.exec(request.url ?? "")?.[1];
  if (request.method !== "POST" || !namespace) throw new Refusal(404, "no such path");
  if (!(Number(request.headers["content-length"]) <= MAX_BODY)) throw new Refusal(413, "the body is too large");
  const userInfo = { username: String(request.headers["x-remote-user"] ?? "") };
  const sent = { operation: "OPERATION_CREATE", namespace, userInfo, object: await text(request) } as const;

  const admitted = await judge("Admit", sent);
  const object = admitted.object || sent.object;
  // The API's own validation goes between the phases, where it sees the mutated object.
  if (!JSON.parse(object).metadata?.name) throw new Refusal(422, "metadata.name is required");
  const validated = await judge("Validate", { ...sent, object });

  const file = `${randomUUID()}.json`;
  await writeFile(join(folder, file), object);
  return { file, warnings: [...admitted.warnings, ...validated.warnings] };
}

createServer((request, response) => {
  const answer = (code: number, body: object) =>
    response.writeHead(code, { "content-type": "application/json" }).end(JSON.stringify(body));
  create(request).then(
    (stored) => answer(201, stored),
    (error: Error) => answer(error instanceof Refusal ? error.code : 500, { message: error.message }),
  );
}).listen(Number(port), "127.0.0.1");
