// All that the service remembers. It is in Redis alone, so that every replica
// knows the same, and a restart loses nothing.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { domainToASCII } from "node:url";

import { createClient } from "@redis/client";

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const [FRESH, STALE] = [DAY, 30 * DAY];
const [RETRY, RETRY_WITH_COPY] = [5 * MINUTE, 10 * MINUTE];
/** Longer than any read, so that a lock runs out only if its holder has died. */
const LOCK = 3 * MINUTE;
const UNLOCK = `if redis.call("GET", KEYS[1]) == ARGV[1] then redis.call("DEL", KEYS[1]) end`;

/**
 * @typedef {import("./robots.mjs").Rules} Rules
 * @typedef {{copy?: {rules: Rules, readAt: number}, failedAt?: number}} Entry
 */

export class State {
  /** @param {string} url */
  constructor(url) {
    this.redis = createClient({ url, disableOfflineQueue: true }).on("error", console.error);
  }

  /** @param {string[]} domains */
  async block(domains) {
    const names = domains.map((domain) => domainToASCII(domain.trim()).replace(/\.$/, ""));
    if (names.includes("")) throw new RangeError("not a domain name");
    await this.redis.sAdd("blocked", names);
  }

  /** @param {URL} url */
  async isBlocked({ hostname }) {
    const labels = hostname.replace(/\.$/, "").split(".");
    const covering = labels.map((_, i) => labels.slice(i).join("."));
    return (await this.redis.smIsMember("blocked", covering)).some(Boolean);
  }

  /**
   * Gives the rules that bind an origin now, or none if its robots.txt is out of reach.
   * If a read is due, one caller in the whole service makes it, and the others wait.
   * @param {string} origin
   * @param {() => Promise<Rules | undefined>} read
   */
  async rules(origin, read) {
    const [key, lock, holder] = [`robots ${origin}`, `lock ${origin}`, randomUUID()];
    /** @returns {Promise<Entry>} */
    const load = async () => JSON.parse((await this.redis.get(key)) ?? "{}");
    for (; ; await sleep(20)) {
      let entry = await load();
      if (!isDue(entry)) return usable(entry);
      if (!(await this.redis.set(lock, holder, { condition: "NX", expiration: { type: "PX", value: LOCK } }))) continue;
      try {
        entry = await load(); // the last holder may have just finished
        if (isDue(entry)) {
          const rules = await read();
          entry = rules ? { copy: { rules, readAt: Date.now() } } : { ...entry, failedAt: Date.now() };
          await this.redis.set(key, JSON.stringify(entry), { expiration: { type: "PX", value: STALE } });
        }
        return usable(entry);
      } finally {
        await this.redis.eval(UNLOCK, { keys: [lock], arguments: [holder] });
      }
    }
  }
}

/** @param {Entry} entry */
function usable({ copy }) {
  return copy && Date.now() - copy.readAt < STALE ? copy.rules : undefined;
}

/** @param {Entry} entry */
function isDue(entry) {
  if (entry.failedAt) return Date.now() - entry.failedAt >= (usable(entry) ? RETRY_WITH_COPY : RETRY);
  return !entry.copy || Date.now() - entry.copy.readAt >= FRESH;
}
