name: arguments
description: A tool.
class: read
scopes: []
resource: "g://{ids}/{org}{?tags}"
input:
  type: object
  properties: { id: { type: string }, org: { type: string }, tags: { type: array } }
  required: [id]
bind: { org: caller.org }
