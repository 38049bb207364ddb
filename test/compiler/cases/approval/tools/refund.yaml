name: refund
description: A tool.
class: send
scopes: [REFUND]
propose: { scopes: [PROPOSE] }
