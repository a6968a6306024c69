# An endpoint that fails on one body but takes the others is healthy. This shows IORQ's side,
# with a stand-in.
name: A success between failures keeps a webhook active
provider: iorq
webhooks:
  - {name: hook, responds: [500, 200, 500]}
steps:
  - emit: {type: installment.settled, as: refused}
  - expect: {webhook: {failing: true}}
  - emit: charge.issued
  - expect: {webhook: {failing: false}}
  - advance: idle
  - expect: {event: refused, attempts: 11, outcome: failed, webhook: ACTIVE}
