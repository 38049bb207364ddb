name: review
description: Review a note.
scopes: [RAED]
arguments:
  a: { required: true, default: x }
  b: { enum: [x], default: y }
  c: { enum: [x], complete: list_notes }
  d: { complete: list_note }
  e: { complete: erase }
  f: { complete: get_note }
  g: { complete: { tool: get_note, argument: query } }
  h: { complete: { tool: list_notes, values: notes.ids } }
  i: { complete: { tool: list_notes, values: notes.id } }
messages:
  - text: Review it.
