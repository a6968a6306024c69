# Each event has its own retries, so a later one can arrive first.
# Set state_probe to a URL with {ref} that answers the type of the loan's newest event.
name: A loan's events arrive last first
provider: iorq
vars: {loan: "${code.loan}", state_probe: none}
webhooks:
  - {name: me, contract_version: v2}
steps:
  - fault: {reorder: 3}
  - emit: {type: loan.approved, ref: "${loan}", as: approved}
  - emit: {type: acquisition.completed, ref: "${loan}"}
  - emit: {type: installment.settled, ref: "${loan}"}
  - expect: {event: approved, status: 2xx, state: installment.settled, probe: "${state_probe}"}
