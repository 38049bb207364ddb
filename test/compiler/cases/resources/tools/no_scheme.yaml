name: no_scheme
description: A tool.
class: read
scopes: []
resource: "notes/{id}"
input:
  type: object
  properties: { id: { type: string }, tags: { type: array } }
