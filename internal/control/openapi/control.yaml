openapi: 3.0.3
info:
  title: hooksim's control API
  version: "1"
  description: Drives the simulator. It needs no token, and refuses other sites' pages and unknown Host names.
servers: [{url: /}]
paths:
  /_sim/health:
    get:
      operationId: health
      summary: Readiness.
      responses: &health
        "200":
          description: It is ready.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [status, version, now]
                properties: {status: {type: string, enum: [ok]}, version: {type: string}, now: &time {type: string, format: date-time}}
        default: &error {$ref: "#/components/responses/Error"}
  /_sim/reset:
    post:
      operationId: reset
      summary: Go back to the configured state. Tokens stay valid.
      responses: *health
  /_sim/tokens:
    post:
      operationId: mintToken
      summary: Mint a token for the management API.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                client_id: {type: string}
                funds: {type: array, items: {type: string, format: uuid}, description: "Default: every fund."}
                permissions: {type: array, items: {type: string}, description: "Default: the role wsm_client_webhook."}
                expires_in: {type: string, example: 1h, description: "On the simulated clock. Default: never."}
      responses:
        "200":
          description: The token.
          content:
            application/json:
              schema: {type: object, additionalProperties: false, required: [access_token], properties: {access_token: {type: string}}}
        default: *error
  /_sim/{provider}/steps:
    parameters: [{$ref: "#/components/parameters/Provider"}]
    post:
      operationId: runSteps
      summary: Run a scenario's steps. All are checked before the first runs. hooksim schema describes them.
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: array, items: {}}
            example: [{fault: {outage: true}}, {emit: installment.settled}, {advance: 3d}]
      responses:
        "200":
          description: They are done.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [done, now, events, checks, notes]
                properties: &ran
                  done: {type: integer, description: How many steps were completed.}
                  now: *time
                  events:
                    type: array
                    items:
                      type: object
                      additionalProperties: false
                      required: [id, type, ref]
                      properties: {id: {type: string}, type: {type: string}, name: {type: string}, ref: {type: string}}
                  checks: {type: array, items: {$ref: "#/components/schemas/Check"}}
                  notes: {type: array, items: {type: string}}
        default: *error
  /_sim/deliveries:
    get:
      operationId: listDeliveries
      summary: The journal, oldest first.
      parameters:
        - &provider {name: provider, in: query, schema: {type: string, enum: [qidtvm, iorq]}}
        - &type {name: type, in: query, description: "An event type, or a prefix with * after it.", schema: {type: string}}
        - &ref {name: ref, in: query, schema: {type: string}}
        - &event {name: event, in: query, description: "An event's id, its name, or IORQ's event_id.", schema: {type: string}}
        - &to {name: to, in: query, description: A destination's name or webhook_id., schema: {type: string}}
        - &limit {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 10000, default: 100}}
        - {name: outcome, in: query, schema: {type: string, enum: [success, failure]}}
        - {name: status, in: query, description: As the provider saw it; 0 is no answer., schema: {type: integer}}
        - {name: after, in: query, description: A seq., schema: {type: integer}}
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [deliveries, next_after, trimmed]
                properties:
                  deliveries: {type: array, items: {$ref: "#/components/schemas/Delivery"}}
                  next_after: {type: integer, nullable: true}
                  trimmed: {$ref: "#/components/schemas/Trimmed"}
        default: *error
  /_sim/deliveries/{id}:
    parameters: [&id {name: id, in: path, required: true, schema: {type: string}}]
    get:
      operationId: getDelivery
      summary: One request, with its decoded token or signed content, and as a curl command.
      responses:
        "200":
          description: The request.
          content: {application/json: {schema: {$ref: "#/components/schemas/Delivery"}}}
        default: *error
  /_sim/events:
    get:
      operationId: listEvents
      summary: Events with their lanes of requests, newest first.
      parameters:
        - *provider
        - *type
        - *ref
        - *event
        - *to
        - *limit
        - {name: outcome, in: query, schema: &outcome {type: string, enum: [delivered, pending, failed, stopped, unsent]}}
        - {name: before, in: query, description: A seq., schema: {type: integer}}
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [events, next_before]
                properties:
                  events: {type: array, items: {$ref: "#/components/schemas/Event"}}
                  next_before: {type: integer, nullable: true}
        default: *error
  /_sim/events/{id}:
    parameters: [*id]
    get:
      operationId: getEvent
      summary: One event, with every request and, for IORQ, its three forms.
      responses:
        "200":
          description: The event.
          content: {application/json: {schema: {$ref: "#/components/schemas/Event"}}}
        default: *error
  /_sim/state:
    get:
      operationId: getState
      summary: The clock, the next retry, and each destination's health.
      responses:
        "200":
          description: The state.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [now, next_due, events, deliveries, trimmed, destinations, revision, speed, seed, run_id]
                properties:
                  now: *time
                  next_due: {type: string, format: date-time, nullable: true}
                  events: {type: integer}
                  deliveries: {type: integer}
                  trimmed: {$ref: "#/components/schemas/Trimmed"}
                  destinations: {type: array, items: {$ref: "#/components/schemas/Destination"}}
                  revision: {type: string, description: Changes whenever anything but the time does.}
                  speed: {type: number}
                  seed: {type: integer}
                  run_id: {type: string}
        default: *error
  /_sim/{provider}/catalog:
    parameters: [{$ref: "#/components/parameters/Provider"}]
    get:
      operationId: getCatalog
      summary: The event types, and the kinds of forgery.
      responses:
        "200":
          description: The catalogue.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [default, types, forgeries]
                properties:
                  default: {type: string}
                  forgeries: {type: array, items: {type: string}}
                  types:
                    type: array
                    items:
                      type: object
                      additionalProperties: false
                      required: [type, summary]
                      properties: {type: {type: string}, summary: {type: string}, assumed: {type: string}}
        default: *error
  /_sim/{provider}/catalog/{type}:
    parameters: [{$ref: "#/components/parameters/Provider"}, {name: type, in: path, required: true, schema: {type: string}}]
    get:
      operationId: getExample
      summary: An example body, as text.
      responses:
        "200":
          description: The body.
          content:
            application/json:
              schema: {type: object, additionalProperties: false, required: [body], properties: {body: {type: string}}}
        default: *error
  /_sim/{provider}/scenario:
    parameters: [{$ref: "#/components/parameters/Provider"}]
    get:
      operationId: saveScenario
      summary: What was done since the start or the last reset, as a scenario with no secrets.
      responses: &yaml
        "200":
          description: A YAML document.
          content: {application/yaml: {schema: {type: object}}}
        default: *error
  /_sim/openapi/{api}.yaml:
    parameters: [{name: api, in: path, required: true, schema: {type: string, enum: [iorq, control]}}]
    get:
      operationId: getOpenAPI
      summary: This document, or the management API's.
      responses: *yaml
components:
  parameters:
    Provider: {name: provider, in: path, required: true, schema: {type: string, enum: [qidtvm, iorq]}}
  responses:
    Error:
      description: A refusal. When steps stopped partway, it also says what they had done.
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [code, message]
            properties:
              <<: *ran
              code:
                type: string
                enum: [invalid_request, unknown_host, cross_origin, not_found, method_not_allowed, step_failed, reset,
                  nothing_to_save, too_long, expectation_failed, internal_error, probe_failed]
              message: {type: string}
  schemas:
    Trimmed:
      type: object
      description: What the history has dropped.
      additionalProperties: false
      required: [events, deliveries]
      properties: {events: {type: integer}, deliveries: {type: integer}}
    Check:
      type: object
      additionalProperties: false
      required: [outcome, subject, expected, actual]
      properties:
        outcome: {type: string, enum: [pass, fail, warning, not_verified]}
        place: {type: string}
        subject: {type: string}
        expected: {type: string}
        actual: {type: string}
        because: {type: string}
        delivery: {type: string}
    Delivery:
      type: object
      additionalProperties: false
      required: [seq, id, provider, event, type, ref, kind, to, at, ok, status, reached, latency_ms, request, response]
      properties:
        seq: {type: integer}
        id: {type: string}
        provider: {type: string}
        event: {type: string, description: hooksim's id of the fact.}
        iorq_event_id: {type: string, description: The management API's event_id.}
        type: {type: string}
        name: {type: string}
        ref: {type: string}
        kind: &kind {type: string, enum: [attempt, copy, forgery]}
        to: {type: string}
        attempt: {type: integer}
        of: {type: integer}
        at: *time
        ok: {type: boolean}
        status: {type: integer, description: As the provider saw it; 0 is no answer.}
        failure: {type: string}
        fault: {type: string}
        reached: {type: boolean}
        latency_ms: {type: number}
        why: {type: string}
        next: {type: string}
        request:
          type: object
          additionalProperties: false
          required: [url, headers, body]
          properties: {url: {type: string}, headers: &headers {type: object, additionalProperties: {type: string}}, body: {type: string}}
        response:
          type: object
          nullable: true
          description: What the destination answered, even if the provider never saw it.
          additionalProperties: false
          required: [status, headers, body, truncated]
          properties: {status: {type: integer}, headers: *headers, body: {type: string}, truncated: {type: boolean}}
        jwt_header: {type: string}
        jwt_claims: {type: string}
        signed_content: {type: string}
        curl: {type: string}
    Event:
      type: object
      additionalProperties: false
      required: [seq, id, provider, type, ref, at, outcome, requests, lanes]
      properties:
        seq: {type: integer}
        id: {type: string}
        provider: {type: string}
        type: {type: string}
        name: {type: string}
        ref: {type: string}
        at: *time
        outcome: *outcome
        requests: {type: integer}
        forms: {type: object, additionalProperties: false, properties: {native: {type: string}, remounted: {type: string}, v1: {type: string}}}
        lanes:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [to, replayable, marks]
            properties:
              to: {type: string}
              state: {type: string, enum: [pending, delivered, failed, stopped]}
              due: *time
              replayable: {type: boolean}
              marks:
                type: array
                items:
                  type: object
                  additionalProperties: false
                  required: [seq, id, kind, at, status, answer, reached]
                  properties:
                    {seq: {type: integer}, id: {type: string}, kind: *kind, attempt: {type: integer}, at: *time,
                     status: {type: integer}, answer: {type: integer}, reached: {type: boolean}, fault: {type: string}}
    Destination:
      type: object
      additionalProperties: false
      required: [provider, name, url, stand_in, faults]
      properties:
        provider: {type: string}
        name: {type: string}
        url: {type: string}
        stand_in: {type: boolean}
        faults: {type: array, items: {type: string}}
        role: {type: string}
        agent_key: {type: string}
        webhook_id: {type: string}
        fund_id: {type: string}
        contract_version: {type: string}
        status: {type: string, enum: [ACTIVE, INACTIVE, SUSPENDED]}
        failing_since: *time
        suspended_at: *time
        suspension_reason: {type: string}
