# After 10 seconds IORQ closes the connection, perhaps while the receiver is at work. Whatever
# became of that request, after the retry the fact must have had exactly one effect.
name: The sender hangs up, and then retries
provider: iorq
steps:
  - fault: {hang_up: 1}
  - emit: {type: installment.settled, as: paid}
  - advance: idle
  - expect: {event: paid, last_status: 2xx, effects: 1}
