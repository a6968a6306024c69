# The order that QI states: the batch is paid, each settlement follows, and the batch completes.
# A settlement's data is a list, which may hold several.
name: A payment batch and its settlements
provider: qidtvm
vars: {batch: "${code.batch}"}
steps:
  - emit: {type: settlement.payment_batch_status_change, ref: "${batch}", data: {status: paid}}
  - expect: {status: 2xx, effects: 1}
  - emit:
      type: settlement.settlement_status_change
      data:
        - {payment_batch_external_id: "${batch}", total_value: 1250.50}
        - {payment_batch_external_id: "${batch}", total_value: 980.00, installment_number: 2}
  - expect: {status: 2xx, effects: 1}
  - emit: {type: settlement.payment_batch_status_change, ref: "${batch}", data: {status: completed}}
  - expect: {status: 2xx}
