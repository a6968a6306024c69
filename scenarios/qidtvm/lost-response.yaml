# The receiver answered, but the answer never reached QI. The retry has the same bytes and a
# new token, so the token cannot be what identifies an event.
name: A lost response brings the same bytes with a new token
provider: qidtvm
steps:
  - fault: {lose_response: 1}
  - emit: {type: settlement.payment_batch_status_change, as: batch}
  - advance: idle
  - expect: {event: batch, deliveries: 2, status: 2xx, same: body, differs: header.SIGNATURE, effects: 1}
