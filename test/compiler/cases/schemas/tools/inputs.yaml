name: inputs
description: Inputs.
class: write
scopes: []
input:
  type: object
  properties:
    idempotency_key: { type: string }
    tenant_id: { type: string }
    flag: { type: boolean }
    order_id: { type: string }
  required: [orderid]
bind:
  org: caller.org
  flag: caller.subject
