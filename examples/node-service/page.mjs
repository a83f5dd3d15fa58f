// The text of an answer, and whether its owner reserves it from text and data mining.

import sniffEncoding from "html-encoding-sniffer";
import { parse } from "parse5";
import { decode } from "whatwg-encoding";

/** @typedef {import("parse5").DefaultTreeAdapterTypes.Node} Node */

const HIDDEN = new Set(["script", "style", "template"]);
// XHTML may write these as one tag, which an HTML parser would leave open to the end of the page.
const EMPTY_ELEMENT = /<(iframe|script|style|textarea|title)\b([^<>]*)\/>/g;
const INLINE = new Set("a abbr b bdi code em font i mark small span strong sub sup time u wbr".split(" "));

/**
 * @param {Headers} headers
 * @param {Buffer} body
 * @returns {{text: string, reserved: boolean}}
 */
export function read(headers, body) {
  const type = (headers.get("content-type") ?? "text/html").toLowerCase();
  const isHTML = /^\s*(text\/html|application\/xhtml\+xml)/.test(type);
  const transportLayerEncodingLabel = type.match(/charset\s*=\s*"?([\w.:-]+)/)?.[1] ?? (isHTML ? undefined : "utf-8");
  const source = decode(body, sniffEncoding(body, { transportLayerEncodingLabel, defaultEncoding: "UTF-8" }));
  const html = type.includes("xhtml") ? source.replace(EMPTY_ELEMENT, "<$1$2></$1>") : source;
  const { text, metas } = isHTML ? convert(html) : { text: source, metas: [] };
  // The element beats the header, and any value but 0 or 1 counts as not set.
  const header = (headers.get("tdm-reservation") ?? "").split(",").map((value) => value.trim());
  return { text, reserved: metas.includes("1") || (!metas.includes("0") && header.includes("1")) };
}

/**
 * Gives a page's words, and the values of the tdm-reservation elements in its head.
 * @param {string} html
 */
function convert(html) {
  let text = "";
  /** @type {string[]} */
  const metas = [];
  /** @type {(Node | string)[]} A stack, since a page may nest deeper than calls can. */
  const pending = [parse(html, { scriptingEnabled: false })];
  for (let node; (node = pending.pop()) !== undefined; ) {
    if (typeof node === "string") text += node;
    else if ("value" in node) text += node.value;
    else if ("childNodes" in node && !HIDDEN.has(node.nodeName)) {
      if ("attrs" in node && node.nodeName === "meta" && node.parentNode?.nodeName === "head") {
        const { name, content } = Object.fromEntries(node.attrs.map((a) => [a.name, a.value.trim()]));
        if (name?.toLowerCase() === "tdm-reservation") metas.push(content);
      }
      const gap = INLINE.has(node.nodeName) ? "" : "\n";
      pending.push(gap);
      for (const child of [...node.childNodes].reverse()) pending.push(child);
      pending.push(gap);
    }
  }
  return { text: text.replace(/\s+/g, (space) => (space.includes("\n") ? "\n" : " ")).trim(), metas };
}
