name: get_proposal
description: A tool.
class: read
scopes: [REFUND]
