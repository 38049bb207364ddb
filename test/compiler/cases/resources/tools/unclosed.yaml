name: unclosed
description: A tool.
class: read
scopes: []
resource: "f://{id"
input:
  type: object
  properties: { id: { type: string }, tags: { type: array } }
