name: adjacent
description: A tool.
class: read
scopes: []
resource: "c://{id}.{org}"
input:
  type: object
  properties: { id: { type: string }, org: { type: string }, tags: { type: array } }
