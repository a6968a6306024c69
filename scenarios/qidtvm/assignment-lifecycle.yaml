# A batch of receivables from its creation to its payment, with one asset. The order is pieced
# together from several of QI's pages. Each step is a different event about the same batch.
name: An assignment, from creation to completion
provider: qidtvm
vars: {batch: "${code.batch}", asset: "${code.asset}"}
x-batch: &batch {type: trade_receivables.assignment_status_change, ref: "${batch}"}
steps:
  - emit: {<<: *batch, data: {assignment_new_status: pending_assets_insertion}}
  - expect: {status: 2xx}
  - emit: {type: trade_receivables.asset_creation, ref: "${asset}", data: {assignment_external_id: "${batch}"}}
  - expect: {status: 2xx}
  - emit: {type: trade_receivables.asset_status_change, ref: "${asset}", data: {assignment_external_id: "${batch}"}}
  - expect: {status: 2xx}
  - emit: {<<: *batch, data: {assignment_new_status: pending_consultant_approval}}
  - expect: {status: 2xx}
  - emit: {<<: *batch, data: {assignment_new_status: pending_manager_approval}}
  - expect: {status: 2xx}
  - emit: {<<: *batch, data: {assignment_new_status: pending_assignment_term_signature}}
  - expect: {status: 2xx}
  - emit: {<<: *batch, data: {assignment_new_status: pending_payment}} # this one has signed_term_url
  - expect: {status: 2xx}
  - emit: {<<: *batch, data: {assignment_new_status: completed}}
  - expect: {status: 2xx, effects: 1}
