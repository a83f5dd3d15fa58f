openapi: 3.0.3
info:
  title: NodionBot conformance adapter protocol
  version: "1"
  description: >-
    The calls by which the harness drives a fetcher. Each side ignores the fields that it does not know.
    adapter-protocol.md says what they mean.
paths:
  /v1/info:
    get:
      operationId: getInfo
      summary: Say what the fetcher is and what it can do
      responses:
        "200":
          description: The target.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Info"}
  /v1/instances:
    post:
      operationId: createInstance
      summary: Make a fetcher with an empty cache and a clock of its own
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/InstanceConfig"}
      responses:
        "201":
          description: The new instance.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Created"}
        "400": {$ref: "#/components/responses/BadCall"}
  /v1/instances/{id}:
    parameters:
      - $ref: "#/components/parameters/id"
    delete:
      operationId: deleteInstance
      summary: End an instance
      responses:
        "204":
          description: It is gone.
        "404": {$ref: "#/components/responses/NoInstance"}
  /v1/instances/{id}/clock:
    parameters:
      - $ref: "#/components/parameters/id"
    post:
      operationId: setClock
      summary: Set the instance's clock (capability clock)
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ClockRequest"}
      responses:
        "204":
          description: The clock shows the new time.
        "400": {$ref: "#/components/responses/BadCall"}
        "404": {$ref: "#/components/responses/NoInstance"}
  /v1/instances/{id}/fetch:
    parameters:
      - $ref: "#/components/parameters/id"
    post:
      operationId: fetch
      summary: Fetch one URL; calls may overlap
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/FetchRequest"}
      responses:
        "200":
          description: How the fetch ended. A refusal is a result too.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Result"}
        "400": {$ref: "#/components/responses/BadCall"}
        "404": {$ref: "#/components/responses/NoInstance"}
  /v1/instances/{id}/batch:
    parameters:
      - $ref: "#/components/parameters/id"
    post:
      operationId: batch
      summary: Fetch several URLs, as for the results of a search (capability batch)
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/BatchRequest"}
      responses:
        "200":
          description: One result for each URL, in the same order.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/BatchReply"}
        "400": {$ref: "#/components/responses/BadCall"}
        "404": {$ref: "#/components/responses/NoInstance"}
  /v1/instances/{id}/restart:
    parameters:
      - $ref: "#/components/parameters/id"
    post:
      operationId: restart
      summary: End every replica, and start new ones on what they stored (capability restart)
      description: No fetch is under way at that time.
      responses:
        "204":
          description: The new replicas are ready.
        "404": {$ref: "#/components/responses/NoInstance"}
  /v1/instances/{id}/block:
    parameters:
      - $ref: "#/components/parameters/id"
    post:
      operationId: block
      summary: Add domains to the blocklist (capability live_block)
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/BlockRequest"}
      responses:
        "204":
          description: The domains are accepted.
        "400": {$ref: "#/components/responses/BadCall"}
        "404": {$ref: "#/components/responses/NoInstance"}

components:
  parameters:
    id:
      name: id
      in: path
      required: true
      schema: {type: string}

  responses:
    BadCall:
      description: The body is malformed, or names an unknown profile.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/ErrorReply"}
    NoInstance:
      description: There is no such instance.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/ErrorReply"}

  schemas:
    Info:
      type: object
      required: [name]
      properties:
        name: {type: string, minLength: 1}
        version: {type: string}
        capabilities:
          type: array
          items: {type: string, enum: [clock, blocklist, timeout, max_chars, batch, ftp, render, restart, replicas, live_block, abandon]}
        max_instances:
          description: How many instances may be open at once; 0 or absent means any number.
          type: integer
          minimum: 0
        replicas:
          description: >-
            How many replicas each instance has. Under the capability replicas, absent means 2.
            Without that capability a call cannot choose one, so the harness repeats each probe instead.
          type: integer
          minimum: 0
          maximum: 16
        block_within_ms:
          description: How long, on an instance's clock, a block may take to count on every replica.
          type: integer
          minimum: 0
          maximum: 86400000
    InstanceConfig:
      type: object
      required: [proxy, ca_pem, now]
      properties:
        profile:
          description: The promises under test.
          type: string
          default: nodionbot
          enum: [nodionbot, rfc9309, ai-training, applebot, itms, googlebot, adsbot-google, google-user-fetcher, claudebot]
        token:
          description: The product token that the cases write into robots.txt. A fetcher may ignore it.
          type: string
        policy: {$ref: "#/components/schemas/Policy"}
        proxy:
          description: The forward proxy that every request must go through, in absolute form or by CONNECT.
          type: string
          example: http://127.0.0.1:40123
        ca_pem:
          description: The certificate that signs every https origin. It is valid at both the real and the mock time.
          type: string
        now: {$ref: "#/components/schemas/Time"}
        blocked_domains:
          type: array
          items: {type: string}
        timeout_ms:
          description: The limit on each outgoing request, in real time. Only a case with a stall sends it.
          type: integer
          minimum: 300
    Policy:
      description: >
        The policy under test, with all that it inherits filled in. A target may ignore it.
        policy.md describes the keys.
      type: object
      required: [version, extends, token, robots, crawl_delay, back_off, render, opt_outs]
      properties:
        version: {type: integer}
        extends: {type: string}
        token: {type: string}
        user_agent: {type: string}
        contact: {type: string}
        summary: {type: string}
        use: {type: string, enum: [ai-input, ai-train, search]}
        robots:
          type: object
          properties:
            cache: {$ref: "#/components/schemas/Window"}
            stale: {$ref: "#/components/schemas/Window"}
            retry: {$ref: "#/components/schemas/Window"}
            retry_stale: {$ref: "#/components/schemas/Window"}
            open_after: {$ref: "#/components/schemas/Window"}
        crawl_delay:
          type: object
          nullable: true
          properties:
            max: {$ref: "#/components/schemas/Window"}
        back_off: {type: boolean}
        paces: {type: boolean}
        revalidate: {type: boolean}
        render: {type: boolean}
        opt_outs: {type: array, items: {type: string}}
        signatures:
          type: object
          properties:
            agent: {type: string}
            keys: {type: object, description: The public keys as a JWK Set. The target has its private key from elsewhere.}
        promises: {type: array, items: {type: string}}
        rules: {type: array, items: {type: object}}
    Window:
      description: Days, hours, minutes and seconds, or null where the policy promises no such time.
      type: string
      nullable: true
      pattern: '^(\d+d)?(\d+h)?(\d+m)?(\d+s)?$'
      example: 1d12h
    Created:
      type: object
      required: [id]
      properties:
        id: {type: string, minLength: 1}
    ClockRequest:
      type: object
      required: [now]
      properties:
        now: {$ref: "#/components/schemas/Time"}
    FetchRequest:
      type: object
      required: [url]
      properties:
        url: {type: string}
        max_chars: {$ref: "#/components/schemas/MaxChars"}
        replica: {type: integer, minimum: 1, description: "The replica that takes the call, from 1. Absent means any."}
    BatchRequest:
      type: object
      required: [urls]
      properties:
        urls:
          description: The harness sends up to 40.
          type: array
          items: {type: string}
        max_chars: {$ref: "#/components/schemas/MaxChars"}
        replica: {type: integer, minimum: 1, description: "The replica that takes the call, from 1. Absent means any."}
    BlockRequest:
      type: object
      required: [domains]
      properties:
        domains:
          type: array
          items: {type: string}
    BatchReply:
      type: object
      required: [results]
      properties:
        results:
          type: array
          items: {$ref: "#/components/schemas/Result"}
    Result:
      oneOf:
        - $ref: "#/components/schemas/Delivered"
        - $ref: "#/components/schemas/Refused"
        - $ref: "#/components/schemas/Withheld"
        - $ref: "#/components/schemas/Failed"
    Delivered:
      description: The origin's answer reaches the client, whatever its status.
      type: object
      required: [outcome, url, status, text, truncated]
      properties:
        outcome: {type: string, enum: [delivered]}
        url: {type: string, description: The last hop's URL.}
        status: {type: integer}
        text: {type: string}
        truncated: {type: boolean}
        permits: {$ref: "#/components/schemas/Permits"}
    Refused:
      description: Policy stopped a request before it was sent, on any hop.
      type: object
      required: [outcome]
      properties:
        outcome: {type: string, enum: [refused]}
        reason:
          type: string
          enum: [robots_disallow, robots_unreachable, content_signal, content_usage, training_token, domain_blocked, address_blocked, too_soon]
        detail: {type: string}
    Withheld:
      description: The page was fetched, and none of its content reaches the client.
      type: object
      required: [outcome]
      properties:
        outcome: {type: string, enum: [withheld]}
        reason: {type: string, enum: [tdm_reservation, content_usage, noai, training_token]}
        detail: {type: string}
    Failed:
      description: There is no answer to pass on.
      type: object
      required: [outcome]
      properties:
        outcome: {type: string, enum: [failed]}
        reason:
          type: string
          enum: [invalid_url, network, timeout, too_many_redirects, too_large, unsupported_content]
        detail: {type: string}
    Permits:
      description: What the site lets a crawler do with the page, under a profile with usage controls.
      type: object
      required: [index, snippet, follow, ai_input, ai_train]
      properties:
        index: {type: boolean, description: List it in search results.}
        snippet: {type: boolean, description: Quote it there.}
        follow: {type: boolean, description: Follow its links.}
        ai_input: {type: boolean, description: Ground an AI's answer in it.}
        ai_train: {type: boolean, description: Train a model on it.}
    ErrorReply:
      type: object
      required: [error]
      properties:
        error: {type: string}
    Time:
      description: RFC 3339, in UTC and whole seconds.
      type: string
      format: date-time
      pattern: '^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$'
    MaxChars:
      description: The limit on the text, in Unicode code points. Absent means the fetcher's default.
      type: integer
      minimum: 1
