name: propose_refund
description: A tool.
class: write
scopes: [REFUND]
