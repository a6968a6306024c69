# One company holds two roles in a fund, so each event reaches it twice, under two AGENT-KEYs.
# Its ledger must book the payment once. Both roles go to --to unless the variables say otherwise.
name: One company receives as both manager and assignor
provider: qidtvm
vars: {assignor_url: "", assignor_secret: ""}
agents:
  - {name: as_manager, role: manager}
  - {name: as_assignor, role: assignor, url: "${assignor_url}", secret: "${assignor_secret}"}
steps:
  - emit: {type: settlement.payment_batch_status_change, as: batch}
  - expect: {event: batch, deliveries: 1, status: 2xx, effects: 1}
