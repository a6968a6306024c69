# QI stops waiting and closes the connection while the receiver is at work. Whatever became
# of that request, after the retry the event must have had exactly one effect.
name: The sender hangs up, and then retries
provider: qidtvm
steps:
  - fault: {hang_up: 1}
  - emit: {type: settlement.payment_batch_status_change, as: batch}
  - advance: idle
  - expect: {event: batch, last_status: 2xx, effects: 1}
