// An adapter to start from: node adapter.mjs [PORT].
//
// Replace the body of Fetcher with calls to your own code. This one reads
// robots.txt, keeps it for a day, and keeps few of the other promises.

import { once } from "node:events";
import http from "node:http";
import { text } from "node:stream/consumers";
import tls from "node:tls";

import { identity, serve } from "./protocol.mjs";

const DAY = 24 * 60 * 60 * 1000;

class Fetcher {
  /**
   * Keep all state in the instance, so that each one starts empty.
   * @type {Map<string, {readAt: number, disallowed: string[]}>}
   */
  robots = new Map();

  /** @param {import("./protocol.mjs").Config} config */
  constructor(config) {
    this.config = config;
    this.userAgent = identity(config).userAgent;
    // Read the time from this.now alone: the harness moves it.
    this.now = Date.parse(config.now);
  }

  /** @type {import("./protocol.mjs").Fetcher["fetch"]} */
  async fetch(address) {
    if (!URL.canParse(address)) return { outcome: "failed", reason: "invalid_url" };
    const url = new URL(address);
    const disallowed = await this.disallowed(url).catch(() => undefined);
    if (!disallowed) return { outcome: "refused", reason: "robots_unreachable" };
    if (disallowed.some((prefix) => (url.pathname + url.search).startsWith(prefix))) {
      return { outcome: "refused", reason: "robots_disallow" };
    }
    try {
      return { outcome: "delivered", url: url.href, truncated: false, ...(await this.get(url)) };
    } catch (error) {
      return { outcome: "failed", detail: String(error) };
    }
  }

  /**
   * Takes every Disallow line to heart, whichever crawler it is for.
   * @param {URL} url
   */
  async disallowed({ origin }) {
    const kept = this.robots.get(origin);
    if (kept && this.now - kept.readAt < DAY) return kept.disallowed;
    const { status, text } = await this.get(new URL("/robots.txt", origin));
    if (status === 429 || status >= 500) throw new Error(`status ${status}`);
    const disallowed = status < 300 ? Array.from(text.matchAll(/^disallow:[ \t]*([^\s#]+)/gim), (line) => line[1]) : [];
    this.robots.set(origin, { readAt: this.now, disallowed });
    return disallowed;
  }

  /**
   * Send every request, robots.txt too, through the proxy, and trust its CA.
   * @param {URL} url
   * @returns {Promise<{status: number, text: string}>}
   */
  async get(url) {
    const secure = url.protocol === "https:";
    const authority = `${url.hostname}:${url.port || (secure ? 443 : 80)}`;
    const [, tunnel] = await once(http.request(this.config.proxy, { method: "CONNECT", path: authority }).end(), "connect");
    const socket = secure ? tls.connect({ socket: tunnel, servername: url.hostname, ca: this.config.ca_pem }) : tunnel;
    const request = http.get({
      createConnection: () => socket,
      path: url.pathname + url.search,
      headers: { Host: url.host, "User-Agent": this.userAgent },
    });
    const [response] = await once(request.on("error", () => socket.destroy()), "response");
    return { status: response.statusCode, text: await text(response) };
  }

  close() {
    this.robots.clear();
  }
}

serve({ name: "javascript-template", version: "1", capabilities: ["clock"] }, (config) => new Fetcher(config));
