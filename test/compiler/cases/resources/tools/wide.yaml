name: wide
description: A tool.
class: read
scopes: []
resource: "j://{+id}"
input:
  type: object
  properties: { id: { type: string }, tags: { type: array } }
