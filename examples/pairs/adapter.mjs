// Puts one installed version of a robots.txt library behind an adapter: node adapter.mjs PORT LIBRARY PREFIX.
// It speaks plain http only, which is all that a comparison of two parsers needs.

import { once } from "node:events";
import http from "node:http";
import { createRequire } from "node:module";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";

import { identity, serve } from "../javascript/protocol.mjs";

const [name, prefix] = process.argv.slice(3);
const load = createRequire(`${prefix}/`);

/** @typedef {(url: URL) => boolean} Allows */
/** @type {Record<string, (url: URL, body: string, token: string) => Promise<Allows>>} */
const parsers = {
  async robots(_, body, token) {
    const rules = new (load(name).RobotsParser)();
    rules.parse(body.split(/\r\n|\r|\n/));
    return (page) => rules.canFetchSync(token, page.pathname + page.search);
  },
  async "robots-parser"(url, body, token) {
    const rules = load(name)(url.href, body);
    return (page) => rules.isAllowed(page.href, token) !== false;
  },
  async "robots-txt-parser"(url, body, token) {
    const rules = load(name)({ userAgent: token, allowOnNeutral: true });
    rules.parseRobots(url.origin, body);
    return (page) => rules.canCrawlSync(page.href);
  },
  async "robots-txt-guard"(_, body, token) {
    const rules = load(name)(await load("robots-txt-parse")(Readable.from([body])));
    return (page) => rules.isAllowed(token, page.pathname + page.search);
  },
};

/**
 * @param {import("../javascript/protocol.mjs").Config} config
 * @returns {import("../javascript/protocol.mjs").Fetcher}
 */
function open(config) {
  const { token, userAgent } = identity(config);
  /** @type {Map<string, Promise<Allows>>} */
  const sites = new Map();

  /** @param {URL} url */
  async function get(url) {
    const request = http.get(config.proxy, { path: url.href, headers: { Host: url.host, "User-Agent": userAgent } });
    const [response] = await once(request, "response");
    return { status: Number(response.statusCode), text: await text(response) };
  }

  /** @param {URL} url */
  async function read(url) {
    const answer = await get(url);
    return parsers[name](url, answer.status < 300 ? answer.text : "", token);
  }

  return {
    async fetch(address) {
      try {
        const url = new URL(address);
        const rules = sites.get(url.origin) ?? read(new URL("/robots.txt", url));
        sites.set(url.origin, rules);
        if (!(await rules)(url)) return { outcome: "refused", reason: "robots_disallow" };
        return { outcome: "delivered", url: url.href, truncated: false, ...(await get(url)) };
      } catch (error) {
        return { outcome: "failed", detail: String(error) };
      }
    },
    close: () => sites.clear(),
  };
}

serve({ name, version: "pair", capabilities: [] }, open);
