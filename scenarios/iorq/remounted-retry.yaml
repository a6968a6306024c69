# Production builds the v2 envelope anew for each delivery. Deduping on its id, or on the
# body, passes in sandbox and books the payment three times here.
name: Production changes the envelope id on every delivery
provider: iorq
environment: production
native_types: []
webhooks:
  - {name: me, contract_version: v2, event_types: ["installment.*"]}
steps:
  - fault: {to: me, lose_response: 2}
  - emit: {type: installment.settled, as: paid}
  - advance: 71h
  - expect: {event: paid, deliveries: 3, status: 2xx, differs: id, same: idempotency_key}
  - expect: {event: paid, effects: 1, because: "only idempotency_key is the same on every delivery"}
