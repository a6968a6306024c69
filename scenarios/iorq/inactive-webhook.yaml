# There is no DELETE: a webhook is switched off. It then gets no events, and loses its pending
# retries; both are assumed. This shows IORQ's side, with a stand-in.
name: An inactive webhook gets nothing
provider: iorq
webhooks:
  - {name: hook, responds: [500, 200]}
steps:
  - emit: {type: installment.settled, as: before}
  - update: {status: INACTIVE}
  - emit: {type: installment.settled, as: meanwhile}
  - replay: {event: before, refused: webhook_not_deliverable}
  - reactivate: hook
  - advance: idle
  - expect: {event: before, attempts: 1, outcome: stopped}
  - expect: {event: meanwhile, outcome: none}
