name: operator
description: A tool.
class: read
scopes: []
resource: "b://x{/id}"
input:
  type: object
  properties: { id: { type: string }, tags: { type: array } }
