# IORQ follows no redirect, and max_attempts shortens the schedule. This shows IORQ's side,
# with a stand-in.
name: A redirect is a failure, up to max_attempts
provider: iorq
webhooks:
  - {name: hook, max_attempts: 3, responds: [308]}
steps:
  - emit: installment.settled
  - advance: idle
  - expect: {statuses: [308, 308, 308], outcome: failed, webhook: {status: ACTIVE, failing: true}}
