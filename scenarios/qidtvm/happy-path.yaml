# The simplest story: one genuine event, answered at once and acted on once.
name: A genuine event is accepted
provider: qidtvm
steps:
  - emit: {type: settlement.payment_batch_status_change, as: batch}
  - expect: {event: batch, deliveries: 1, status: 2xx, within: 30s, effects: 1}
