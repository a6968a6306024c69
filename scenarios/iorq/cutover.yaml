# Production moves to native v2 one producer at a time, so both forms arrive for a while.
name: One producer cuts over to native v2
provider: iorq
environment: production
native_types: []
webhooks:
  - {name: me, contract_version: v2}
steps:
  - cutover: ["installment.*"]
  - emit: installment.settled
  - expect: {request: {header.X-IORQ-Event-Type: installment.settled}, status: 2xx, effects: 1}
  - emit: charge.issued
  - expect: {request: {data.loan.id: null}, status: 2xx}
