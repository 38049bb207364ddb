name: callable
description: A tool.
class: write
scopes: [REFUND]
propose: { scopes: [PROPOSE] }
