name: paths
description: A tool.
class: read
scopes: []
resource: "e://{+id}/x/{+org}"
input:
  type: object
  properties: { id: { type: string }, org: { type: string }, tags: { type: array } }
