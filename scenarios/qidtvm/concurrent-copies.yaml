# A slow first request can still be running when its retry arrives. Looking the event up and
# then inserting it lets both through; a unique constraint does not.
name: Copies at the same moment have one effect
provider: qidtvm
steps:
  - fault: {burst: 5}
  - emit: {type: settlement.payment_batch_status_change, as: batch}
  - advance: idle
  - expect: {event: batch, outcome: delivered, effects: 1}
