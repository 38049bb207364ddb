name: two words
description: As MCP sends it.
arguments:
  - name: topic
messages:
  - { role: system, content: Hello }
scopes: []
