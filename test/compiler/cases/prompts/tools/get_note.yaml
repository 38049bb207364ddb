name: get_note
description: Read a note.
class: read
scopes: [READ]
resource: "notes://{id}"
complete:
  id: list_notes
  di: list_notes
input: { type: object, properties: { id: { type: string } }, required: [id] }
