name: policy
description: Policy.
class: write
scopes: { anyOf: [READ_ORDERS, WRITE_ORDERS] }
trusted: true
timeout: 6m
