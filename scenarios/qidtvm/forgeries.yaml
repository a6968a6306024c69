# QI asks for three checks: the token's signature, its uri and its payload_md5. It names no
# status for a refusal, so a 2xx is only a warning; an effect is a failure.
name: Forged requests have no effect
provider: qidtvm
x-refused: &refused {status: not 2xx, warn: true}
steps:
  - emit: {type: settlement.payment_batch_status_change, as: batch, hold: true}
  - forge: {event: batch, kind: no_signature}
  - expect: *refused
  - forge: {event: batch, kind: wrong_key}
  - expect: *refused
  - forge: {event: batch, kind: alg_none}
  - expect: *refused
  - forge: {event: batch, kind: foreign_uri}
  - expect: *refused
  - forge: {event: batch, kind: altered_body}
  - expect: *refused
  - expect: {event: batch, effects: 0}
  # The genuine event must still count.
  - release: batch
  - expect: {event: batch, status: 2xx, effects: 1}
