# An outage outlasts the 4 attempts. There is no API for this: QI's support resends a period
# and a type on request, and the old event arrives days late with its original date.
name: Support resends what an outage lost
provider: qidtvm
start: -2d
steps:
  - fault: {outage: 2h}
  - emit: {type: settlement.payment_batch_status_change, as: batch}
  - advance: 2d
  - expect: {event: batch, attempts: 4, deliveries: 0, outcome: failed}
  - resend: {type: settlement.payment_batch_status_change, date_from: -3d}
  - expect: {event: batch, deliveries: 1, status: 2xx, outcome: delivered, same: body, effects: 1}
