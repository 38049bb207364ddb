name: twice
description: A tool.
class: read
scopes: []
resource: "d://{id}{?id}"
input:
  type: object
  properties: { id: { type: string }, tags: { type: array } }
