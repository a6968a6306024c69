# yaml-language-server: $schema=../.hooksim/scenario.schema.json
name: A settled instalment is booked once, however often it arrives
provider: iorq
environment: production
steps:
  # The receiver gets the next two attempts, but IORQ never sees its answers.
  - fault: {lose_response: 2}
  - emit: {type: installment.settled, as: paid, data: {installment: {number: 3}}}
  - advance: 1h
  - expect: {event: paid, deliveries: 3, status: 2xx, effects: 1}
