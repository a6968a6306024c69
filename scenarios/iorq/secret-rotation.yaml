# During a rotation each delivery has two signatures, and the receiver's may be either.
name: Two signatures during a secret rotation
provider: iorq
steps:
  - rotate: me # the receiver has not been given the new secret yet: its signature is second
  - emit: installment.settled
  - expect: {signatures: 2, status: 2xx}
  - rotate: {secret: receiver, expires_in_hours: 1} # now its secret is the new one, and first
  - emit: installment.settled
  - expect: {signatures: 2, status: 2xx}
  - advance: 1h
  - emit: installment.settled
  - expect: {signatures: 1, status: 2xx}
