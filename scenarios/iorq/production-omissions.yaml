# What a receiver may lean on in sandbox and loses in production: the loan's id, the X-IORQ
# headers, and the event_types filter.
name: Production omits what sandbox provides
provider: iorq
environment: production
native_types: []
webhooks:
  - {name: me, contract_version: v2, event_types: ["installment.*"]}
steps:
  - emit: installment.settled
  - expect: {request: {data.loan.id: null}, absent: header.X-IORQ-Event-Type, status: 2xx, effects: 1}
  - emit: charge.issued # not subscribed to, and it arrives all the same
  - expect: {deliveries: 1, status: 2xx}
