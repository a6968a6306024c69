# IORQ's recommended migration: a v1 and a v2 webhook, both active. Each fact arrives at both,
# with one idempotency_key. Both go to --to unless the variables say otherwise.
name: A v1 and a v2 endpoint share one ledger
provider: iorq
environment: production
vars: {v1_url: "", v1_secret: ""}
webhooks:
  - {name: old, contract_version: v1, url: "${v1_url}", secret: "${v1_secret}"}
  - {name: new, contract_version: v2}
steps:
  - emit: {type: installment.settled, as: paid}
  - expect: {to: old, status: 2xx, request: {data.idempotency_key: "${paid.idempotency_key}"}}
  - expect: {to: new, status: 2xx, request: {idempotency_key: "${paid.idempotency_key}"}}
  - expect: {event: paid, effects: 1}
  - update: {to: old, status: INACTIVE}
  - emit: installment.settled
  - expect: {to: old, deliveries: 0}
  - expect: {to: new, status: 2xx, effects: 1}
