# Changing contract_version applies from the next delivery, even in the middle of one event's
# retries. The receiver has to understand both contracts.
name: The contract changes between two attempts
provider: iorq
webhooks:
  - {name: me, contract_version: v1}
steps:
  - fault: {lose_response: 1}
  - emit: {type: installment.settled, as: paid}
  - expect: {request: {event: LOAN_UPDATE}}
  - update: {contract_version: v2}
  - advance: idle
  - expect: {event: paid, request: {type: installment.settled}, deliveries: 2, status: 2xx, effects: 1}
