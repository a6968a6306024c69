# The daily portfolio goes to the manager alone, so the assignor's outage cannot duplicate it.
# Its date has microseconds and an offset, unlike the other events'.
name: Only the manager gets the portfolio
provider: qidtvm
agents:
  - {name: me, role: manager}
  - {name: other, role: assignor, responds: [500]}
steps:
  - emit: {type: composition.status_change, as: portfolio}
  - advance: idle
  - expect: {event: portfolio, to: me, deliveries: 1, status: 2xx}
  - expect: {event: portfolio, to: other, deliveries: 0}
