openapi: 3.0.3
info:
  title: IORQ webhook-sender-manager, as hooksim serves it
  version: "1"
  description: What IORQ does not publish is marked x-assumed. hooksim list assumptions has the details.
servers: [{url: /}]
security: [{token: []}]
paths:
  /api/webhook:
    parameters: [{$ref: "#/components/parameters/Fund"}, {$ref: "#/components/parameters/LegacyFund"}]
    post:
      operationId: registerWebhook
      summary: Register a URL. Only this answer and a rotation's hold the secrets.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf: [{$ref: "#/components/schemas/Settings"}, {required: [message_type, webhook_url]}]
      responses:
        "200": {$ref: "#/components/responses/WebhookWithSecrets"}
        default: {$ref: "#/components/responses/Error"}
    get:
      operationId: listWebhooks
      summary: The credential's webhooks in the fund.
      parameters: [{$ref: "#/components/parameters/Limit"}, {$ref: "#/components/parameters/Cursor"}]
      responses:
        "200":
          description: A page, oldest first.
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: "#/components/schemas/Page"}
                  - {properties: {response: {type: array, items: {$ref: "#/components/schemas/Webhook"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/webhook/{webhook_id}:
    parameters: &webhook
      - {$ref: "#/components/parameters/Fund"}
      - {$ref: "#/components/parameters/LegacyFund"}
      - {name: webhook_id, in: path, required: true, schema: {type: string}}
    get:
      operationId: getWebhook
      summary: One webhook, with its health.
      responses:
        "200": {$ref: "#/components/responses/Webhook"}
        default: {$ref: "#/components/responses/Error"}
    patch:
      operationId: updateWebhook
      summary: Change a webhook. There is no DELETE; set its status to INACTIVE.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - {$ref: "#/components/schemas/Settings"}
                - {properties: {status: {type: string, enum: [ACTIVE, INACTIVE]}}}
      responses:
        "200": {$ref: "#/components/responses/Webhook"}
        default: {$ref: "#/components/responses/Error"}
  /api/webhook/{webhook_id}/test:
    parameters: *webhook
    post:
      operationId: sendTestEvent
      summary: Send a webhook.test, at most 10 in any hour.
      responses:
        "202": {$ref: "#/components/responses/NewEvent"}
        default: {$ref: "#/components/responses/Error"}
  /api/webhook/{webhook_id}/rotate-secret:
    parameters: *webhook
    post:
      operationId: rotateSecret
      x-assumed: true
      summary: Make a new secret. (This route is assumed.)
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties: {expires_in_hours: {type: integer, minimum: 1, maximum: 72, default: 24}}
      responses:
        "200": {$ref: "#/components/responses/WebhookWithSecrets"}
        default: {$ref: "#/components/responses/Error"}
  /api/events/webhook/{webhook_id}:
    parameters: *webhook
    get:
      operationId: listEvents
      summary: The events made for a webhook.
      parameters:
        - {name: date_from, in: query, schema: {type: string, format: date-time}}
        - {name: date_to, in: query, schema: {type: string, format: date-time}}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: A page, newest first.
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: "#/components/schemas/Page"}
                  - {properties: {response: {type: array, items: {$ref: "#/components/schemas/Event"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/events/webhook/{webhook_id}/replay:
    parameters: *webhook
    post:
      operationId: replayRange
      x-assumed: true
      summary: Replay the undelivered events of a period. (This route is assumed.)
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [date_from, date_to]
              properties: {date_from: {type: string, format: date-time}, date_to: {type: string, format: date-time}}
      responses:
        "202":
          description: The new events.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [count, event_ids]
                properties: {count: {type: integer}, event_ids: {type: array, items: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
  /api/events/{event_id}:
    parameters: &event
      - {$ref: "#/components/parameters/Fund"}
      - {$ref: "#/components/parameters/LegacyFund"}
      - {name: event_id, in: path, required: true, schema: {type: string}}
    get:
      operationId: getEvent
      summary: One event.
      responses:
        "200":
          description: The event.
          content: {application/json: {schema: {$ref: "#/components/schemas/Event"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/events/{event_id}/replay:
    parameters: *event
    post:
      operationId: replayEvent
      summary: Replay an undelivered event. (The route is published; its answer is assumed.)
      responses:
        "202": {$ref: "#/components/responses/NewEvent"}
        default: {$ref: "#/components/responses/Error"}
  /api/attempts/event/{event_id}:
    parameters: *event
    get:
      operationId: listAttempts
      summary: An event's attempts.
      parameters: [{$ref: "#/components/parameters/Limit"}, {$ref: "#/components/parameters/Cursor"}]
      responses:
        "200":
          description: A page, oldest first.
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: "#/components/schemas/Page"}
                  - {properties: {response: {type: array, items: {$ref: "#/components/schemas/ListedAttempt"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/attempts/{attempt_id}:
    parameters:
      - {$ref: "#/components/parameters/Fund"}
      - {$ref: "#/components/parameters/LegacyFund"}
      - {name: attempt_id, in: path, required: true, schema: {type: string}}
    get:
      operationId: getAttempt
      summary: One attempt.
      responses:
        "200":
          description: The attempt.
          content: {application/json: {schema: {$ref: "#/components/schemas/Attempt"}}}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: From hooksim's banner or POST /_sim/tokens.}
  parameters:
    Fund: {name: iorq-fund-id, in: header, required: true, schema: {type: string, format: uuid}}
    LegacyFund: {name: Fund-Id, in: header, deprecated: true, description: Accepted in place of iorq-fund-id., schema: {type: string, format: uuid}}
    Limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 200, default: 10}}
    Cursor: {name: next_page_token, in: query, schema: {type: string}}
  responses:
    Webhook:
      description: The webhook.
      content: {application/json: {schema: {$ref: "#/components/schemas/Webhook"}}}
    WebhookWithSecrets:
      description: The webhook and its secrets.
      content: {application/json: {schema: {$ref: "#/components/schemas/WebhookWithSecrets"}}}
    NewEvent:
      description: The new event.
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [event_id, webhook_id]
            properties: {event_id: {type: string}, webhook_id: {type: string}}
    Error:
      description: A refusal by the gateway (401, 403) or by the service (400, 403, 404, 409, 422, 429, 500, 503).
      content:
        application/json:
          schema: {oneOf: [{$ref: "#/components/schemas/GatewayError"}, {$ref: "#/components/schemas/ServiceError"}]}
  schemas:
    UTC: {type: string, pattern: '^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}\+00:00$'}
    UTCOrNull: {type: string, nullable: true, pattern: '^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}\+00:00$'}
    SaoPaulo: {type: string, description: "São Paulo time, with no zone.", pattern: '^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}$'}
    Page:
      type: object
      required: [response, count, next_page_token]
      maxProperties: 3
      properties: {count: {type: integer}, next_page_token: {type: string, nullable: true}}
    Settings:
      type: object
      properties:
        message_type: {type: string, enum: [LOAN_UPDATE]}
        webhook_url: {type: string, maxLength: 2083}
        contract_version: {type: string, enum: [v1, v2]}
        event_types: {type: array, minItems: 1, items: {type: string}}
        headers: {type: object, nullable: true, maxProperties: 32, additionalProperties: {type: string, maxLength: 4096}}
        max_attempts: {type: integer, nullable: true, minimum: 1, maximum: 30}
        v1_failure_status: {type: string, enum: [per_context, shared_invalid]}
    Webhook:
      type: object
      additionalProperties: false
      required: [webhook_id, fund_id, user_id, message_type, webhook_url, status, header_names, max_attempts, suspended_at, suspension_reason,
        contract_version, event_types, v1_failure_status, previous_secret_expires_at, failing_since, created_at, updated_at]
      properties: &webhookFields
        webhook_id: {type: string}
        fund_id: {type: string}
        user_id: {type: string}
        message_type: {type: string, enum: [LOAN_UPDATE]}
        webhook_url: {type: string}
        status: {type: string, enum: [ACTIVE, INACTIVE, SUSPENDED]}
        header_names: {type: array, items: {type: string}}
        max_attempts: {type: integer}
        suspended_at: {$ref: "#/components/schemas/UTCOrNull"}
        suspension_reason: {type: string, nullable: true}
        contract_version: {type: string, enum: [v1, v2]}
        event_types: {type: array, items: {type: string}}
        v1_failure_status: {type: string, enum: [per_context, shared_invalid]}
        previous_secret_expires_at: {$ref: "#/components/schemas/UTCOrNull"}
        failing_since: {$ref: "#/components/schemas/UTCOrNull"}
        created_at: {$ref: "#/components/schemas/SaoPaulo"}
        updated_at: {$ref: "#/components/schemas/SaoPaulo"}
    WebhookWithSecrets:
      type: object
      additionalProperties: false
      required: [webhook_id, fund_id, user_id, message_type, webhook_url, status, header_names, max_attempts, suspended_at, suspension_reason,
        contract_version, event_types, v1_failure_status, previous_secret_expires_at, failing_since, created_at, updated_at,
        signing_secret, standard_webhooks_secret]
      properties:
        <<: *webhookFields
        signing_secret: {type: string}
        standard_webhooks_secret: {type: string}
    Event:
      type: object
      additionalProperties: false
      required: [event_id, message_type, external_id, payload, schema_version, replayed_from_event_id, created_at]
      properties:
        event_id: {type: string}
        message_type: {type: string, enum: [LOAN_UPDATE]}
        external_id: {type: string, nullable: true}
        payload: {type: object, description: "As it was stored, which may not be as it was sent."}
        schema_version: {type: string, nullable: true, description: null for a v1 message.}
        replayed_from_event_id: {type: string, nullable: true}
        created_at: {$ref: "#/components/schemas/UTC"}
    Attempt:
      type: object
      additionalProperties: false
      required: [webhook_id, status, response_status, response_body, is_final, payload, created_at]
      properties:
        webhook_id: {type: string}
        status: &attemptStatus {type: string, enum: [SUCCESS, FAILED]}
        response_status: &responseStatus {type: integer, description: 0 when the URL was not reached or gave no answer in time.}
        response_body: {type: string}
        is_final: {type: boolean}
        payload: &sent {type: object, description: As it was sent.}
        created_at: {$ref: "#/components/schemas/UTC"}
    ListedAttempt:
      type: object
      additionalProperties: false
      required: [attempt_id, attempt_number, webhook_url, status, response_status, response_body, is_final, payload, created_at]
      properties:
        attempt_id: {type: string}
        attempt_number: {type: integer}
        webhook_url: {type: string}
        status: *attemptStatus
        response_status: *responseStatus
        response_body: {type: string}
        is_final: {type: boolean}
        payload: *sent
        created_at: {$ref: "#/components/schemas/UTC"}
    GatewayError:
      type: object
      additionalProperties: false
      required: [message]
      properties: {message: {type: string, enum: [Unauthorized, Forbidden]}}
    ServiceError:
      type: object
      additionalProperties: false
      required: [code, message, details]
      properties:
        code:
          type: string
          enum: [bad_request, invalid_cursor, invalid_request, forbidden, webhook_not_found, event_not_found, attempt_not_found,
            webhook_already_exists, event_not_replayable, event_already_replayed, webhook_not_deliverable, webhook_concurrent_update,
            validation_error, webhook_destination_not_allowed, webhook_limit_reached, webhook_test_rate_limited,
            internal_error, auth_keys_unavailable, service_unavailable]
        message: {type: string}
        details:
          nullable: true
          oneOf:
            - type: array
              items:
                type: object
                additionalProperties: false
                required: [loc, msg, type]
                properties: {loc: {type: array, items: {type: string}}, msg: {type: string}, type: {type: string}}
            - type: object
              additionalProperties: false
              required: [replayed_to_event_id]
              properties: {replayed_to_event_id: {type: string}}
        error_code: {type: string, deprecated: true, description: Gone from 2026-11-11.}
        status: {type: integer, deprecated: true, description: Gone from 2026-11-11.}
