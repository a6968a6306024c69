# Delivery is at least once. In sandbox a retry has the same webhook-id and the same body.
name: A lost response brings a duplicate
provider: iorq
environment: sandbox
steps:
  - fault: {lose_response: 1}
  - emit: {type: installment.settled, as: paid}
  - advance: idle
  - expect: {event: paid, deliveries: 2, status: 2xx, same: [body, header.webhook-id], effects: 1}
