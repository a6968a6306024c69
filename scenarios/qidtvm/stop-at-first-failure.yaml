# QI does not say whether later agents are still tried after one fails. hooksim assumes that
# they are; this is the other reading, in which the last agent waits for the first.
name: An earlier agent's outage delays my webhook
provider: qidtvm
stop_at_first_failure: true
agents:
  - {name: other, role: manager, responds: [503, 503, 200]}
  - {name: me, role: assignor}
steps:
  - emit: {type: settlement.payment_batch_status_change, as: batch}
  - expect: {event: batch, to: me, deliveries: 0}
  - advance: idle
  - expect: {event: batch, to: me, deliveries: 1, status: 2xx, effects: 1}
