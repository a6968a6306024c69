# A slow first request can still be running when its retry arrives. IORQ asks receivers to
# store the idempotency_key before they act; looking it up first is not the same.
name: Copies at the same moment have one effect
provider: iorq
steps:
  - fault: {burst: 5}
  - emit: {type: installment.settled, as: paid}
  - advance: idle
  - expect: {event: paid, outcome: delivered, effects: 1}
