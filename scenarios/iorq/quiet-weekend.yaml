# Silence does not prove an outage: after more than 36 hours without a failure, the next one
# starts the count again. This shows IORQ's side, with a stand-in.
name: failing_since starts again after 36 quiet hours
provider: iorq
webhooks:
  - {name: hook, max_attempts: 1, responds: [500]}
steps:
  - emit: installment.settled
  - advance: 4d
  - expect: {webhook: {failing_for: 4d}}
  - emit: installment.settled
  - expect: {webhook: {status: ACTIVE, failing_for: 0s}}
