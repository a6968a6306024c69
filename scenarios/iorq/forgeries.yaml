# The signature covers the id, the timestamp and the body, and an old timestamp is a replayed
# capture. IORQ asks for a 401.
name: Forged requests are refused
provider: iorq
x-refused: &refused {status: not 2xx}
steps:
  - emit: {type: installment.settled, as: paid, hold: true}
  - forge: {event: paid, kind: no_signature}
  - expect: *refused
  - forge: {event: paid, kind: wrong_key}
  - expect: *refused
  - forge: {event: paid, kind: altered_body}
  - expect: *refused
  - forge: {event: paid, kind: altered_id}
  - expect: *refused
  - forge: {event: paid, kind: stale_timestamp}
  - expect: *refused
  - expect: {event: paid, effects: 0}
  # The genuine event must still count.
  - release: paid
  - expect: {event: paid, status: 2xx, effects: 1}
