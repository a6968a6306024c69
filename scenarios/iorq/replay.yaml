# A replay is a new event, with a new webhook-id, for a fact that the receiver may already have.
name: A replay keeps only the idempotency_key
provider: iorq
webhooks:
  - {name: me, max_attempts: 1}
steps:
  - fault: {lose_response: 1}
  - emit: {type: installment.settled, as: paid}
  - expect: {event: paid, outcome: failed}
  - replay: paid
  - expect: {event: paid, deliveries: 2, status: 2xx, differs: header.webhook-id, effects: 1}
  - replay: {event: paid, refused: event_already_replayed}
