name: shapes
description: A tool.
class: send
scopes: [REFUND]
summary: { amount }
confirm: { if: {} }
propose: true
rate: 10
