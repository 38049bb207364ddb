name: unused
description: It has the placeholder of a method.
scopes: []
arguments:
  topic: {}
messages:
  - text: Write about {topic}.
