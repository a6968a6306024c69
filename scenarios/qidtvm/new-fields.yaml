# QI may add fields to the envelope and to data at any time, and asks receivers not to map strictly.
name: New fields do not break the receiver
provider: qidtvm
steps:
  - fault: {extra_fields: true}
  - emit: settlement.payment_batch_status_change
  - expect: {status: 2xx, effects: 1}
  - emit: settlement.settlement_status_change
  - expect: {status: 2xx}
