# A short outage lets "completed" overtake "paid". The receiver must keep the newer status.
# Set state_probe to a URL with {ref} that answers the batch's status.
name: An old event must not overwrite a newer state
provider: qidtvm
vars: {batch: "${code.batch}", state_probe: none}
steps:
  - fault: {outage: 1}
  - emit: {type: settlement.payment_batch_status_change, ref: "${batch}", as: paid, data: {status: paid}}
  - emit: {type: settlement.payment_batch_status_change, ref: "${batch}", data: {status: completed}}
  - advance: idle
  - expect: {event: paid, status: 2xx, state: completed, probe: "${state_probe}"}
