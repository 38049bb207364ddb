name: refund_a_charge_and_tell_the_customer_why_it_was_refunded_too
description: A tool.
class: send
scopes: [REFUND]
propose: { scopes: [PROPOSE] }
