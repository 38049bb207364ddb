name: review
description: Review a note.
scopes: []
arguments:
  topic: {}
messages:
  - text: "{{topci}} and {{topic.name}}"
  - role: user
  - { text: Look., image: ./look.png }
  - image: ./absent.png
  - image: ./drawing.svg
  - resource: "note://{{topic}}"
  - resource: "notes://{{topic}}"
