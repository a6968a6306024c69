# QI tries 4 times and then gives up. Here all 4 answers are lost, so the receiver has to
# verify 4 tokens and act once.
name: Four attempts, and no fifth
provider: qidtvm
steps:
  - fault: {lose_response: 4}
  - emit: {type: settlement.payment_batch_status_change, as: batch}
  - advance: 30d
  - expect: {event: batch, deliveries: 4, status: 2xx, outcome: failed, effects: 1}
