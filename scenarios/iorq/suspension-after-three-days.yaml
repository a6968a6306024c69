# A 4xx shows that the endpoint is up, so a spent schedule does not suspend it. Three days of
# refusing everything do. This shows IORQ's side, with a stand-in.
name: Three days of 4xx suspend a webhook
provider: iorq
webhooks:
  - {name: hook, responds: [400]}
steps:
  - emit: installment.settled
  - advance: idle
  - expect: {attempts: 11, outcome: failed, webhook: {status: ACTIVE, failing: true}}
  - advance: 2h
  - emit: installment.settled
  - expect: {attempts: 1, webhook: {status: SUSPENDED, suspension_reason: 3 dias sem entrega bem-sucedida}}
  - test_event: {refused: webhook_not_deliverable}
