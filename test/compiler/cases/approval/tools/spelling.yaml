name: spelling
description: A tool.
class: send
scopes: [REFUND]
propose: { scope: [PROPOSE], returns: [] }
rate: 0/h
