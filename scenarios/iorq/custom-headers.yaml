# Custom headers are write-only, and a PATCH replaces the whole set. This shows IORQ's side,
# with a stand-in. hooksim masks their values too.
name: Custom headers go out, and never come back
provider: iorq
webhooks:
  - {name: hook, responds: [200], headers: {X-My-Auth: first-token, X-Tenant: acme}}
steps:
  - api: {path: "/api/webhook/${hook.webhook_id}", answer: {header_names: [X-My-Auth, X-Tenant]}}
  - update: {headers: {X-My-Auth: second-token}}
  - emit: installment.settled
  - expect: {request: {header.X-My-Auth: "***"}, absent: header.X-Tenant}
