// Serves Crawlee by the adapter protocol: one running HttpCrawler for each instance.
// It adds no check and no conversion of its own.

import { AsyncLocalStorage } from "node:async_hooks";
import { randomUUID } from "node:crypto";
import { createRequire } from "node:module";

import { Configuration, HttpCrawler, log, ProxyConfiguration, Request } from "@crawlee/http";
import { RobotsTxtFile } from "@crawlee/utils";

import { identity, serve } from "../javascript/protocol.mjs";

/** @typedef {import("../javascript/protocol.mjs").Result} Result */

// The crawler asks for robots.txt without its proxy, and has no setting for that.
// So the proxy argument that it leaves out is filled in here, and nothing else changes.
/** @type {AsyncLocalStorage<string>} */
const proxyInUse = new AsyncLocalStorage();
const find = RobotsTxtFile.find;
RobotsTxtFile.find = (url, proxy, options) => find(url, proxy ?? proxyInUse.getStore(), options);

class Fetcher {
  /** @type {Map<string, {url: string, answer(result: Result): void}>} */
  calls = new Map();
  closed = false;

  /** @param {import("../javascript/protocol.mjs").Config} config */
  constructor(config) {
    const { token, userAgent } = identity(config);
    this.proxy = config.proxy;
    this.userAgent = userAgent;
    this.crawler = new HttpCrawler(
      {
        respectRobotsTxtFile: { userAgent: token },
        proxyConfiguration: new ProxyConfiguration({ proxyUrls: [config.proxy] }),
        additionalMimeTypes: ["*/*"],
        // By default an idle crawler ends, or looks at its queue only twice a second.
        autoscaledPoolOptions: { isFinishedFunction: async () => this.closed, maybeRunIntervalSecs: 0.02 },
        requestHandler: ({ request, response, body, contentType }) =>
          this.answer(request.uniqueKey, {
            outcome: "delivered",
            url: request.loadedUrl,
            status: response.statusCode ?? 0,
            text: body.toString(contentType.encoding),
            truncated: false,
          }),
        failedRequestHandler: ({ request }, error) => this.answer(request.uniqueKey, { outcome: "failed", detail: error.message }),
        onSkippedRequest: ({ url, reason }) => {
          const [key = ""] = [...this.calls].find(([, call]) => call.url === url) ?? [];
          this.answer(key, { outcome: "refused", detail: reason });
        },
      },
      new Configuration({ persistStorage: false, purgeOnStart: false }),
    );
    this.running = proxyInUse.run(this.proxy, () => this.crawler.run());
  }

  /**
   * @param {string} url
   * @returns {Promise<Result>}
   */
  fetch(url) {
    // A key of its own keeps the queue from dropping a URL that it has seen.
    const uniqueKey = randomUUID();
    return new Promise((answer) => {
      this.calls.set(uniqueKey, { url, answer });
      proxyInUse
        .run(this.proxy, async () => this.crawler.addRequests([new Request({ url, uniqueKey, headers: { "User-Agent": this.userAgent } })]))
        .catch((error) => this.answer(uniqueKey, { outcome: "failed", detail: String(error) }));
    });
  }

  /**
   * @param {string} key
   * @param {Result} result
   */
  answer(key, result) {
    this.calls.get(key)?.answer(result);
    this.calls.delete(key);
  }

  async close() {
    this.closed = true;
    await this.running;
  }
}

log.setLevel(log.LEVELS.OFF);
process.setMaxListeners(0);
const { version } = createRequire(import.meta.url)("@crawlee/http/package.json");
serve({ name: "Crawlee", version, capabilities: [] }, (config) => new Fetcher(config));
