// A service that keeps NodionBot's promises: node server.mjs PORT REDIS_URL.
//
// It has no authentication, and leaves the guard against private addresses to the
// proxy in http_proxy and https_proxy. So it listens on loopback alone.

import { createServer } from "node:http";
import { json } from "node:stream/consumers";

import { fetchPage } from "./fetcher.mjs";
import { State } from "./state.mjs";

const [port, redisURL] = process.argv.slice(2);
const state = new State(redisURL);
await state.redis.connect();

/** @typedef {{url: string, urls: string[], domains: string[], max_chars?: number}} Call */

/** @type {Record<string, (call: Call) => Promise<object | void>>} */
const routes = {
  "POST /fetch": (call) => fetchPage(state, call.url, call.max_chars),
  "POST /batch": async (call) => ({ results: await Promise.all(call.urls.map((url) => fetchPage(state, url, call.max_chars))) }),
  "POST /block": (call) => state.block(call.domains),
};

createServer(async (request, response) => {
  /** @type {(status: number, body: object) => unknown} */
  const reply = (status, body) => response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(body));
  const route = routes[`${request.method} ${request.url}`];
  if (!route) return reply(404, { error: "no such call" });
  try {
    reply(200, (await route(/** @type {Call} */ (await json(request)))) ?? {});
  } catch (error) {
    const badCall = error instanceof SyntaxError || error instanceof TypeError || error instanceof RangeError;
    reply(badCall ? 400 : 503, { error: String(error) });
  }
}).listen(Number(port), "127.0.0.1");
