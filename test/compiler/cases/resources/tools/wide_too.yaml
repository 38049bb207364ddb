name: wide_too
description: A tool.
class: read
scopes: []
resource: "j://secret/{id}/raw"
input:
  type: object
  properties: { id: { type: string }, tags: { type: array } }
