# 11 attempts over about 70 hours. Each is signed on the wall clock, so a stock verifier
# accepts them all. The waits between them are assumed; IORQ publishes only their total.
name: All 11 attempts, in no time
provider: iorq
steps:
  - fault: {lose_response: 10}
  - emit: {type: installment.settled, as: paid}
  - advance: idle
  - expect: {event: paid, deliveries: 11, status: 2xx, outcome: delivered, effects: 1}
