// The loop: check, request, follow, relay.

import { EnvHttpProxyAgent, fetch } from "undici";

import * as page from "./page.mjs";
import * as robots from "./robots.mjs";

const USER_AGENT = "NodionBot/1.0 (+https://nodion.com/bot)";
const MAX_REDIRECTS = 10;
const MAX_BYTES = 8 << 20;
const TIMEOUT = 15_000;

const dispatcher = new EnvHttpProxyAgent();

/**
 * @typedef {import("./state.mjs").State} State
 * @typedef {{status: number, url: string, text: string, truncated: boolean} | {error: string}} Result
 */

/**
 * It takes no signal from its caller: others may be waiting for its read of robots.txt.
 * @param {State} state
 * @param {string} address
 * @param {number} maxChars
 * @returns {Promise<Result>}
 */
export async function fetchPage(state, address, maxChars = Infinity) {
  let url = webURL(address);
  for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
    if (!url) return { error: "invalid_url" };
    const error = await refusal(state, url);
    if (error) return { error };
    const answer = await get(url).catch(() => undefined);
    if (!answer) return { error: "network" };
    if (answer.location) {
      url = webURL(answer.location, url);
      continue;
    }
    const { text, reserved } = page.read(answer.headers, answer.body);
    if (reserved) return { error: "tdm_reservation" };
    const kept = text.length > maxChars ? Array.from(text).slice(0, maxChars).join("") : text;
    return { status: answer.status, url: url.href, text: kept, truncated: kept !== text };
  }
  return { error: "too_many_redirects" };
}

/**
 * @param {State} state
 * @param {URL} url
 */
async function refusal(state, url) {
  if (await state.isBlocked(url)) return "domain_blocked";
  const file = new URL("/robots.txt", url);
  if (url.href === file.href) return;
  const rules = await state.rules(url.origin, () => readRobots(state, file));
  return rules ? robots.refusal(rules, url) : "robots_unreachable";
}

/**
 * Gives nothing if the file is out of reach.
 * @param {State} state
 * @param {URL | undefined} url
 */
async function readRobots(state, url) {
  for (let hop = 0; hop <= MAX_REDIRECTS && url && !(await state.isBlocked(url)); hop++) {
    const answer = await get(url).catch(() => undefined);
    if (!answer || answer.status === 429 || answer.status >= 500) return;
    if (!answer.location) return answer.status < 300 ? robots.parse(answer.body) : robots.NO_RULES;
    url = webURL(answer.location, url);
  }
}

/**
 * Makes one request. Of a longer body it keeps the start.
 * @param {URL} url
 */
async function get(url) {
  const signal = AbortSignal.timeout(TIMEOUT);
  const response = await fetch(url, { dispatcher, signal, redirect: "manual", headers: { "User-Agent": USER_AGENT } });
  const chunks = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    chunks.push(chunk);
    if ((size += chunk.length) >= MAX_BYTES) break;
  }
  const { status, headers } = response;
  const location = [301, 302, 303, 307, 308].includes(status) && headers.get("location");
  return { status, headers, body: Buffer.concat(chunks), location: location && Buffer.from(location, "latin1").toString() };
}

/**
 * @param {string} address
 * @param {URL} [base]
 */
function webURL(address, base) {
  if (!URL.canParse(address, base?.href)) return;
  const url = new URL(address, base);
  url.hash = "";
  return /^https?:$/.test(url.protocol) && !url.username && !url.password ? url : undefined;
}
