name: plain_too
description: A tool.
class: read
scopes: []
resource: "k://all{?id}"
input:
  type: object
  properties: { id: { type: string }, tags: { type: array } }
