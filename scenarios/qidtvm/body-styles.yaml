# payload_md5 is over the bytes. A receiver that parses and re-encodes the JSON first gets
# another hash as soon as the spacing, the key order or a number's spelling differs.
name: The hash is over the raw bytes
provider: qidtvm
x-refund: &refund {type: transaction_reversal.transaction_reversal_status_change, data: {amount: 10.50}}
steps:
  - emit: {<<: *refund, style: compact}
  - expect: {status: 2xx}
  - emit: {<<: *refund, style: [pretty, reversed]}
  - expect: {status: 2xx}
  - fault: {split_body: 1} # the first write ends inside an accented letter
  - emit: {<<: *refund, style: raw}
  - expect: {status: 2xx}
