# QI's envelope has no event id, and type and date together are not one either.
name: Different events in one second all count
provider: qidtvm
steps:
  - emit_together:
      - {type: settlement.payment_batch_status_change, as: batches, count: 4}
  - advance: idle
  - expect: {event: batches, outcome: delivered, effects: 1}
