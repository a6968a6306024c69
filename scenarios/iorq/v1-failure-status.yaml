# What a v1 webhook is told of a failure depends on v1_failure_status. The old status
# "completed" would reach v1 webhooks only. This shows IORQ's side, with stand-ins.
name: The two v1 failure modes, and "completed"
provider: iorq
webhooks:
  - {name: recent, contract_version: v1, responds: [200]}
  - {name: older, contract_version: v1, v1_failure_status: shared_invalid, responds: [200]}
  - {name: current, contract_version: v2, responds: [200]}
steps:
  - emit: prepayment.failed
  - expect: {to: recent, request: {data.status: invalid_prepayment}}
  - expect: {to: older, request: {data.status: invalid}}
  - emit: legacy.completed
  - expect: {to: older, request: {data.status: completed}}
  - expect: {to: current, deliveries: 0}
