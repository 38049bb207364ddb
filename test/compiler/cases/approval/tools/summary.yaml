name: summary
description: A tool.
class: send
scopes: [REFUND]
input: { $ref: _shared.yaml#/Refund }
offer: [amount, currency, customer, lines]
bind: { org: caller.org }
summary: "{amont} {{amount}} { currency } {customer.nmae} {lines.sku} {amount.cents} {memo}, but {org} {lines.0.sku} \\{a}"
