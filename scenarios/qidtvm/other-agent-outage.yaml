# One attempt covers every agent of the fund. When any of them fails, QI repeats the whole
# attempt, so a healthy receiver gets duplicates through no fault of its own.
name: Another agent's outage duplicates my webhook
provider: qidtvm
agents:
  - {name: me, role: manager}
  - {name: other, role: assignor, responds: [500, timeout, 200]}
steps:
  - emit: {type: settlement.payment_batch_status_change, as: batch, data: {status: paid}}
  - advance: 1h
  - expect: {event: batch, to: me, deliveries: 3, status: 2xx}
  - expect: {event: batch, effects: 1, because: "every copy has the same bytes, so dedupe on payload_md5"}
