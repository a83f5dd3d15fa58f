// A fetcher that signs with Cloudflare's package web-bot-auth: node adapter.mjs PORT KEY.pem AGENT.
// It shows the signing, and keeps few other promises, so judge it with --rule signature.

import { createPrivateKey } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import { text } from "node:stream/consumers";
import tls from "node:tls";

import { signatureHeaders } from "web-bot-auth";
import { signerFromJWK } from "web-bot-auth/crypto";

import { identity, serve } from "../javascript/protocol.mjs";

const [keyFile, agent] = process.argv.slice(3);
const signer = await signerFromJWK(createPrivateKey(readFileSync(keyFile)).export({ format: "jwk" }));
const VALIDITY = 5 * 60 * 1000;
const MAX_REDIRECTS = 10;

/**
 * Gives the three headers for one request.
 * @param {URL} url
 * @param {number} now
 */
async function sign(url, now) {
  // Version 0.1.3 ignores the parameter `key`, and signs the whole header. So it is shown the member alone.
  const member = JSON.stringify(agent);
  const headers = await signatureHeaders({ method: "GET", url: url.href, headers: { "signature-agent": member } }, signer, {
    key: "sig1",
    components: ["@authority", { name: "signature-agent", parameters: new Map([["key", "sig1"]]) }],
    created: new Date(now),
    expires: new Date(now + VALIDITY),
  });
  return { ...headers, "Signature-Agent": `sig1=${member}` };
}

class Fetcher {
  /** @param {import("../javascript/protocol.mjs").Config} config */
  constructor(config) {
    this.config = config;
    this.userAgent = identity(config).userAgent;
    this.now = Date.parse(config.now);
  }

  /** @type {import("../javascript/protocol.mjs").Fetcher["fetch"]} */
  async fetch(address) {
    try {
      const url = new URL(address);
      const robots = await this.follow(new URL("/robots.txt", url));
      const disallowed = Array.from(robots.text.matchAll(/^disallow:[ \t]*([^\s#]+)/gim), (line) => line[1]);
      if (disallowed.some((prefix) => url.pathname.startsWith(prefix))) return { outcome: "refused", reason: "robots_disallow" };
      return { outcome: "delivered", truncated: false, ...(await this.follow(url)) };
    } catch (error) {
      return { outcome: "failed", detail: String(error) };
    }
  }

  /**
   * Follows redirects itself, since an HTTP client would send the first hop's signature on.
   * @param {URL} url
   */
  async follow(url) {
    for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
      const response = await this.get(url);
      const { statusCode: status = 0, headers } = response;
      const body = await text(response);
      if (status < 300 || status >= 400 || !headers.location) return { url: url.href, status, text: body };
      url = new URL(headers.location, url);
    }
    throw new Error("too many redirects");
  }

  /**
   * @param {URL} url
   * @returns {Promise<http.IncomingMessage>}
   */
  async get(url) {
    const headers = { Host: url.host, "User-Agent": this.userAgent, ...(await sign(url, this.now)) };
    const secure = url.protocol === "https:";
    const authority = `${url.hostname}:${url.port || (secure ? 443 : 80)}`;
    const [, tunnel] = await once(http.request(this.config.proxy, { method: "CONNECT", path: authority }).end(), "connect");
    const socket = secure ? tls.connect({ socket: tunnel, servername: url.hostname, ca: this.config.ca_pem }) : tunnel;
    const request = http.get({ createConnection: () => socket, path: url.pathname + url.search, headers });
    const [response] = await once(request.on("error", () => socket.destroy()), "response");
    return response;
  }

  close() {}
}

serve({ name: "web-bot-auth", version: "0.1.3", capabilities: ["clock"] }, (config) => new Fetcher(config));
