# At most 10 test events per webhook in any hour. This shows IORQ's side, with a stand-in.
name: The test event's sliding window
provider: iorq
webhooks:
  - {name: hook, responds: [200]}
steps: [
  test_event, {advance: 30m},
  test_event, test_event, test_event, test_event, test_event, test_event, test_event, test_event, test_event,
  {test_event: {refused: webhook_test_rate_limited}},
  {advance: 30m}, # the first one leaves the window
  test_event,
  {test_event: {refused: webhook_test_rate_limited}},
]
