# The signature is over the bytes. A receiver that parses and re-encodes the JSON first fails
# as soon as the spacing, the escapes or a number's spelling differs.
name: The signature is over the raw bytes
provider: iorq
x-paid: &paid {type: installment.settled, data: {installment: {paid_amount: 10.50}}}
steps:
  - emit: {<<: *paid, style: [spaced, escaped]}
  - expect: {status: 2xx}
  - emit: {<<: *paid, style: [pretty, reversed]}
  - expect: {status: 2xx}
  - fault: {split_body: 1} # the first write ends inside an accented letter
  - emit: {<<: *paid, style: raw}
  - expect: {status: 2xx}
