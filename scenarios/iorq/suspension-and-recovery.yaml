# The whole story, through the management API: an outage spends all 11 attempts, the webhook is
# suspended, more facts pile up, and reactivating sends nothing until the period is replayed.
name: Suspension, reactivation and replay by range
provider: iorq
webhooks: []
steps:
  - register: {name: me}
  - fault: {lose_response: 1} # so the receiver has the first fact, though IORQ thinks not
  - emit: {type: installment.settled, as: first}
  - fault: {outage: true, with: 503}
  - advance: 60h
  - emit: {type: installment.settled, as: in_mid_retry}
  - advance: 11h
  - expect: {event: first, attempts: 11, outcome: failed}
  - emit: {type: installment.settled, as: while_suspended}
  - api:
      path: /api/webhook/${me.webhook_id}
      as: hook
      answer:
        status: SUSPENDED
        suspension_reason: agenda de reentrega esgotada sem entrega bem-sucedida (71 h)
  - fault: {outage: false}
  - api:
      method: PATCH
      path: /api/webhook/${me.webhook_id}
      body: {status: ACTIVE}
      answer: {suspended_at: null, suspension_reason: null, failing_since: null}
  - advance: 1h
  - expect: {event: while_suspended, deliveries: 0}
  - api:
      path: /api/events/webhook/${me.webhook_id}/replay
      body: {date_from: "${hook.suspended_at}", date_to: "${datetime}"}
      answer: {count: 3}
  - expect: {event: first, deliveries: 2, status: 2xx, effects: 1}
  - expect: {event: in_mid_retry, deliveries: 1, status: 2xx, effects: 1}
  - expect: {event: while_suspended, deliveries: 1, status: 2xx, effects: 1}
