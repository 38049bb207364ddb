name: unpicked
description: A tool.
class: operator
scopes: [REFUND]
pick: [id]
propose: { scopes: [PROPOSE], returns: [secret] }
rate: 10/hour
