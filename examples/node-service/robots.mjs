// What a robots.txt says to one bot: RFC 9309, and Content-Signal.

const TOKEN = "nodionbot";
const USE = "ai-input";
const MAX_BYTES = 512_000;

/**
 * Each line is a pattern, and whether it permits. They are plain data, to be stored as JSON.
 * @typedef {[pattern: string, permits: boolean]} Line
 * @typedef {{access: Line[], signals: Line[]}} Rules
 */

/** @type {Rules} */
export const NO_RULES = { access: [], signals: [] };

/**
 * Keeps the groups that name the bot, or else those for `*`.
 * @param {Buffer} body
 * @returns {Rules}
 */
export function parse(body) {
  // Latin-1 gives one character for each byte, so that patterns can be compared as bytes.
  let text = body.toString("latin1", 0, MAX_BYTES + 1);
  if (text.length > MAX_BYTES) text = text.slice(0, Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r"), 0));

  /** @type {Map<string, Rules>} */
  const groups = new Map();
  /** @type {Set<Rules>} */
  let current = new Set();
  let namingAgents = false;
  for (const line of text.replace(/^\xEF\xBB\xBF/, "").split(/[\r\n]/)) {
    const [, name = "", rest = ""] = line.match(/^[ \t]*([\w-]+)[ \t]*:([^#]*)/) ?? [];
    const [key, value] = [name.toLowerCase(), spell(rest.replace(/[\x80-\xFF]/g, escape).trim())];
    if (key === "user-agent") {
      if (!namingAgents) current = new Set();
      namingAgents = true;
      const agent = value.toLowerCase().match(/^(\*|[\w-]*)/)?.[0] ?? "";
      if (agent === TOKEN || agent === "*") {
        const rules = groups.get(agent) ?? { access: [], signals: [] };
        groups.set(agent, rules);
        current.add(rules);
      }
    } else if (key === "allow" || key === "disallow") {
      namingAgents = false;
      if (value) for (const rules of current) rules.access.push([value.replace(/[ \t]/g, escape), key === "allow"]);
    } else if (key === "content-signal") {
      const [, path = "", pairs = ""] = value.match(/^([/*]\S*)?(.*)/) ?? [];
      const stance = pairs.toLowerCase().match(new RegExp(`(?:^|,)\\s*${USE}\\s*=\\s*(yes|no)\\s*(?:,|$)`))?.[1];
      if (stance) for (const rules of current) rules.signals.push([path, stance === "yes"]);
    }
  }
  return groups.get(TOKEN) ?? groups.get("*") ?? NO_RULES;
}

/**
 * Gives the reason for which a URL may not be fetched, if there is one.
 * @param {Rules} rules
 * @param {URL} url
 */
export function refusal(rules, url) {
  const path = spell(url.href.slice(url.origin.length));
  if (!permits(rules.access, path, true)) return "robots_disallow";
  if (!permits(rules.signals, path, false)) return "content_signal";
}

/**
 * The longest pattern that matches decides.
 * @param {Line[]} lines
 * @param {string} path
 * @param {boolean} onTie
 */
function permits(lines, path, onTie) {
  const literal = path.replace(/[*$]/g, escape);
  let [longest, verdict] = [-1, true];
  for (const [pattern, says] of lines) {
    const wins = pattern.length > longest || (pattern.length === longest && says === onTie);
    if (wins && matches(pattern, literal)) [longest, verdict] = [pattern.length, says];
  }
  return verdict;
}

/**
 * Uses no regular expression, which a site could make backtrack for hours.
 * @param {string} pattern
 * @param {string} path
 */
function matches(pattern, path) {
  const whole = pattern.endsWith("$") ? pattern.slice(0, -1) : pattern + "*";
  const [first, ...pieces] = whole.replaceAll("$", "%24").split("*");
  const last = pieces.pop();
  if (last === undefined) return path === first;
  if (!path.startsWith(first)) return false;
  let at = first.length;
  for (const piece of pieces) {
    const found = path.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return path.slice(at).endsWith(last);
}

/** @param {string} byte */
function escape(byte) {
  return "%" + byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0");
}

/**
 * Gives the one spelling of a path: no needless escape, and the others in upper case.
 * @param {string} text
 */
function spell(text) {
  return text.replace(/%[\da-f]{2}/gi, (code) => {
    const character = String.fromCharCode(parseInt(code.slice(1), 16));
    return /[\w.~'-]/.test(character) ? character : code.toUpperCase();
  });
}
