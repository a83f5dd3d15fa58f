// A site that verifies signatures with Cloudflare's package web-bot-auth: node site.mjs PORT keys.json.
// It knows one bot's keys in advance, and answers 403 to any request that they do not verify.

import { readFileSync } from "node:fs";
import { createServer } from "node:http";

import { verify } from "web-bot-auth";
import { verifierFromJWK } from "web-bot-auth/crypto";

/** @type {{keys: (JsonWebKey & {kid: string})[]}} */
const { keys } = JSON.parse(readFileSync(process.argv[3], "utf8"));

/** @param {import("node:http").IncomingMessage} request */
function check({ method = "", url, headers }) {
  // Version 0.1.3 ignores the parameter `key`, and verifies the whole header. So it is shown the only member alone.
  const member = String(headers["signature-agent"]).replace(/^[\w-]+=/, "");
  const signed = { signature: String(headers.signature), "signature-input": String(headers["signature-input"]), "signature-agent": member };
  return verify({ method, url: `http://${headers.host}${url}`, headers: signed }, async (base, signature, params) => {
    const key = keys.find(({ kid }) => kid === params.keyid);
    if (!key) throw new Error("unknown key");
    return (await verifierFromJWK(key))(base, signature, params);
  });
}

const server = createServer(async (request, response) => {
  const refusal = await check(request).then(() => "", String);
  response.writeHead(refusal ? 403 : 200, { "Content-Type": "text/plain" }).end(refusal || "verified");
});
server.listen(Number(process.argv[2]), "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`http://127.0.0.1:${port}`);
});
