name: repeated
description: First.
description: Second.
class: read
scopes: [READ_ORDER]
input:
  type: object
  properties:
    id: { type: string }
    id: { type: integer }
