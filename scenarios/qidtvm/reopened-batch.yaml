# A batch that waits for the manager can be reopened and closed again, so one status can truly
# happen twice. The two bodies differ only in their date, and the second is not a duplicate.
name: A status that repeats is a new event
provider: qidtvm
x-batch: &batch {type: trade_receivables.assignment_status_change, ref: "${code.batch}"}
steps:
  - emit: {<<: *batch, data: {assignment_new_status: pending_manager_approval}}
  - expect: {status: 2xx, effects: 1}
  - emit: {<<: *batch, data: {assignment_new_status: pending_assets_insertion}}
  - expect: {status: 2xx, effects: 1}
  - emit: {<<: *batch, data: {assignment_new_status: pending_manager_approval}}
  - expect: {status: 2xx, effects: 1}
