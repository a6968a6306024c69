# The simplest story: one genuine event, answered at once and acted on once.
name: A genuine event is accepted
provider: iorq
steps:
  - emit: {type: installment.settled, as: paid}
  - expect: {event: paid, deliveries: 1, status: 2xx, within: 10s, effects: 1}
