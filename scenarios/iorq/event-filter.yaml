# In sandbox the filter holds, and the test event alone ignores it.
name: The event_types filter, and the test event
provider: iorq
environment: sandbox
webhooks:
  - {name: me, event_types: ["installment.*", charge.issued]}
steps:
  - emit: loan.approved
  - expect: {deliveries: 0, outcome: none}
  - emit: charge.issued
  - expect: {deliveries: 1, status: 2xx}
  - test_event: me
  - expect: {deliveries: 1, status: 2xx}
