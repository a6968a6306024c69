# yaml-language-server: $schema=../.hooksim/scenario.schema.json
name: A paid batch is booked once, however often it arrives
provider: qidtvm
agents:
  - {name: me, role: manager}
  # While this stand-in fails, QI repeats the event for every agent.
  - {name: other, role: assignor, responds: [500, 200]}
steps:
  - emit: {type: settlement.payment_batch_status_change, as: batch, data: {status: paid}}
  - advance: 1h
  - expect: {event: batch, to: me, deliveries: 2, status: 2xx, effects: 1}
