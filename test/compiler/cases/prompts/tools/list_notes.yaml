name: list_notes
description: List the notes.
class: read
scopes: []
complete: { id: list_notes }
output:
  type: object
  properties:
    notes: { type: array, items: { type: object, properties: { id: { type: string } } } }
