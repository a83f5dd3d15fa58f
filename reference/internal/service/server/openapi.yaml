openapi: 3.0.3
info:
  title: NodionBot
  version: "1"
  description: |-
    Fetches web pages as text, and keeps NodionBot's promises to site owners.
    A refusal is a result, with status 200. Ignore the fields of a reply that you do not know.
    A call with an unknown or repeated field, or with query parameters, gets 400.

    Each replica has these limits:

    - 32 requests are in flight at once (--max-requests), and 8 to one origin (--max-per-origin).
      A further one waits up to 10 s, and then its call gets 503, or 429 for the limit on an origin.
      With eight times as many fetches in progress, a call gets that answer at once.
    - One site gets about half of the slots at most. A PDF that waits for a reader gives up its
      slot, for up to 128 MiB of such files.
    - A call may have 20 KiB of headers (else 431) and 1 MiB of body (else 413).
    - A client has 10 s to send its call, and 10 s to take the reply. Then the connection is closed.
    - The calls and replies that are held may take 48 MiB together. Past that, a call gets 503.
    - Parsed robots.txt files are cached in 32 MiB.
    - Past 2,048 connections, the one that has been idle longest is closed, or new ones wait.
security:
  - bearer: []
  - {}
paths:
  /v1/fetch:
    post:
      operationId: fetch
      summary: Fetch one page.
      parameters: [{$ref: "#/components/parameters/RequestID"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [url]
              additionalProperties: false
              properties:
                url: {type: string, example: "https://example.com/"}
                max_chars: {$ref: "#/components/schemas/MaxChars"}
                content: {$ref: "#/components/schemas/Content"}
                links: {$ref: "#/components/schemas/Links"}
                allowed_domains: {$ref: "#/components/schemas/AllowedDomains"}
                blocked_domains: {$ref: "#/components/schemas/BlockedDomains"}
                request_id: {$ref: "#/components/schemas/RequestID"}
                offset:
                  type: integer
                  minimum: 0
                  description: Code points of text to skip. Pass an earlier result's next_offset, and compare their sha256.
      responses:
        "200":
          description: How the fetch ended.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Result"}
        <<: &callErrors
          "400": {$ref: "#/components/responses/BadBody"}
          "401": {$ref: "#/components/responses/NoToken"}
          "403": {$ref: "#/components/responses/FromBrowser"}
          "408": {$ref: "#/components/responses/SlowBody"}
          "413": {$ref: "#/components/responses/LongBody"}
          "429": {$ref: "#/components/responses/Busy"}
          "503": {$ref: "#/components/responses/Busy"}
  /v1/batch:
    post:
      operationId: batch
      summary: Fetch several pages at once.
      description: >-
        A URL that finds no room is refused with the reason too_soon.
        If all are, the call gets 429 or 503. Eight URLs are fetched at once. Those that are not
        done after 2 minutes, or twice --timeout if that is longer, fail with the reason timeout.
      parameters: [{$ref: "#/components/parameters/RequestID"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [urls]
              additionalProperties: false
              properties:
                urls:
                  type: array
                  maxItems: 50
                  items: {type: string}
                max_chars: {$ref: "#/components/schemas/MaxChars"}
                content: {$ref: "#/components/schemas/Content"}
                links: {$ref: "#/components/schemas/Links"}
                allowed_domains: {$ref: "#/components/schemas/AllowedDomains"}
                blocked_domains: {$ref: "#/components/schemas/BlockedDomains"}
                request_id: {$ref: "#/components/schemas/RequestID"}
      responses:
        "200":
          description: One result for each URL, in the same order.
          content:
            application/json:
              schema:
                type: object
                required: [results]
                properties:
                  results:
                    type: array
                    items: {$ref: "#/components/schemas/Result"}
        <<: *callErrors
  /mcp:
    post:
      operationId: mcp
      summary: Offer the tool web_fetch, by the Model Context Protocol's streamable HTTP transport.
      description: There are no sessions and no event streams, so any replica can answer any message. The header X-Request-Id wins over the tool's argument.
      parameters: [{$ref: "#/components/parameters/RequestID"}]
      requestBody:
        required: true
        content: &jsonrpc
          application/json:
            schema: {description: A JSON-RPC message.}
      responses:
        "200":
          description: The answer. A refusal, and a busy server, are results of the tool with isError.
          content: *jsonrpc
        "202": {description: A notification was taken.}
        "401": {$ref: "#/components/responses/NoToken"}
        default: {description: The message was turned away.}
  /healthz:
    get:
      operationId: health
      summary: Tell whether the server can fetch.
      security: []
      responses:
        "200":
          description: The state is whole, and can be read and written.
          content:
            application/json:
              schema:
                type: object
                required: [status]
                properties:
                  status: {type: string, enum: [ok]}
        "503":
          description: The store is down, read-only or damaged, or has lost data. The server's log has the cause.
          content: &error
            application/json:
              schema: {$ref: "#/components/schemas/Error"}
  /metrics:
    get:
      operationId: metrics
      summary: Give metrics for Prometheus.
      responses:
        "200":
          description: The text exposition format.
          content:
            text/plain:
              schema: {type: string}
        "401": {$ref: "#/components/responses/NoToken"}
        "403": {$ref: "#/components/responses/FromBrowser"}
  /openapi.json:
    get:
      operationId: describe
      summary: Give this description.
      responses:
        "200":
          description: An OpenAPI document.
          content:
            application/json:
              schema: {type: object}
        "401": {$ref: "#/components/responses/NoToken"}
        "403": {$ref: "#/components/responses/FromBrowser"}
  /.well-known/http-message-signatures-directory:
    get:
      operationId: keys
      summary: Give the public keys that verify this bot's requests (Web Bot Auth).
      security: []
      responses:
        "200":
          description: A JWK Set, signed by each private key that the server has.
          content:
            application/http-message-signatures-directory+json:
              schema: {type: object}
        "404":
          description: The server has no signing key.
components:
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
      description: Needed if the server was given a token, as it must be outside loopback.
  parameters:
    RequestID:
      name: X-Request-Id
      in: header
      description: Stands for request_id where the body has none.
      schema: {$ref: "#/components/schemas/RequestID"}
  schemas:
    AllowedDomains:
      type: array
      minItems: 1
      items: {type: string, example: example.com}
      description: >-
        The only domains that the call takes content from, with their subdomains, on every redirect too.
        Another is refused with the reason domain_not_allowed. A URL or a pattern gets 400.
    BlockedDomains:
      type: array
      items: {type: string, example: example.com}
      description: Domains that the call leaves alone in the same way, even within allowed_domains.
    RequestID:
      type: string
      maxLength: 256
      description: >-
        One line of at most 256 bytes. It goes into the request log, the service's log,
        each result, and the reply's header X-Request-Id.
    MaxChars:
      type: integer
      minimum: 0
      description: >-
        The most code points of text for a page. Absent or 0 means 100,000,
        and more than 1,000,000 counts as that.
    Content:
      type: string
      enum: [all, main]
      default: all
      description: >-
        Every word of the page, or its main content alone. An error status, and a page
        in which no main content is found, are given whole.
    Links:
      type: boolean
      default: true
      description: False leaves out the addresses of links and images.
    Result:
      type: object
      required: [outcome, text, truncated]
      properties:
        outcome:
          type: string
          enum: [delivered, refused, withheld, failed]
          description: Only a delivered result holds anything of the page.
        reason:
          type: string
          description: |-
            Why the page was not delivered.

            With the outcome refused, it was not requested:

            - domain_blocked: the blocklist has its domain.
            - domain_not_allowed: the call's own allowed_domains or blocked_domains rule it out.
            - address_blocked: its address is private, or has another special purpose.
            - robots_disallow: robots.txt forbids it.
            - content_signal, content_usage, training_token: robots.txt forbids the bot's use of it.
            - robots_unreachable: robots.txt cannot be read, and no earlier copy applies.
            - too_soon: a site's rate, a policy's pace or a busy service puts it off. See retry_after.
            - state_unavailable: the store is down.

            With withheld, it was fetched and opts out, by tdm_reservation, content_usage or noai.

            With failed:

            - invalid_url: the URL or a redirect is malformed, not http or https, too long, or holds credentials.
            - network: DNS, the connection, TLS or the proxy failed, the body was cut short, or the caller cancelled.
            - unsupported_content: the body is binary, a locked or damaged PDF, or in a coding other than gzip, deflate or br.
            - timeout, too_large, too_many_redirects: it passed a limit.
          enum:
            - domain_blocked
            - domain_not_allowed
            - address_blocked
            - robots_disallow
            - robots_unreachable
            - content_signal
            - state_unavailable
            - too_soon
            - tdm_reservation
            - content_usage
            - training_token
            - noai
            - invalid_url
            - network
            - timeout
            - too_many_redirects
            - too_large
            - unsupported_content
        detail: {type: string, description: "The cause, for a person."}
        rule: {type: string, description: The id of the rule that refused or withheld the page.}
        url: {type: string, description: The last hop.}
        status: {type: integer, description: "The origin's status, which need not be 2xx."}
        text: {type: string, description: Written by the site. Escape it before you put it in HTML.}
        truncated: {type: boolean, description: More text follows.}
        next_offset: {type: integer, description: The offset at which a truncated text goes on.}
        total_chars: {type: integer, description: "Code points in the whole text, of which this may be a part."}
        cut: {type: boolean, description: "The body passed a limit, and no offset reaches its end."}
        media_type: {type: string, description: The type that the body was read as.}
        content: {type: string, enum: [all, main], description: "What the text holds, which may be all where main was asked for."}
        title: {type: string, description: Written by the site.}
        author: {type: string, description: Written by the site.}
        published: {type: string, description: "The date of publication that the site gives, in ISO 8601. It may lack a time."}
        language: {type: string, description: "The language that the site declares, such as en-GB."}
        canonical_url: {type: string, description: The address that the page claims as its own. It has not been fetched or checked.}
        fetched_at: {type: string, format: date-time, description: "When a delivered page was requested, as in the request log."}
        sha256: {type: string, description: "The hash of the whole text as UTF-8, in hex. Parts with the same hash are of the same text."}
        request_id: {type: string, description: The call's own.}
        note: {type: string, description: "Why a delivered page has little or no text, or lacks some."}
        retry_after: {type: integer, description: "Seconds after which to ask again: for a page that came too soon, or as the Retry-After of a delivered page says."}
    Error:
      type: object
      required: [error]
      properties:
        error: {type: string}
  responses:
    BadBody:
      description: The body is not what the call takes.
      content: *error
    SlowBody:
      description: The body did not arrive within 10 seconds.
      content: *error
    LongBody:
      description: The body is larger than 1 MiB.
      content: *error
    NoToken:
      description: The bearer token is missing or wrong.
      content: *error
    FromBrowser:
      description: The server has no token, and the call may come from a web page.
      content: *error
    Busy:
      description: It is too soon for this site (429), or there is no room for any (503).
      headers:
        Retry-After:
          required: true
          description: Seconds to wait before another try.
          schema: {type: integer}
      content: *error
