# yaml-language-server: $schema=../../src/catalog/format/tool.schema.json
name: export_threads
title: Export conversations
description: Export every conversation with all of its messages, as for an archive. A large inbox takes a while.
class: read
scopes: [EXPORT_UNIBOX]
toolsets: [inbox]
appliesLimits: [mailbox]
task: true
output:
  type: object
  properties:
    conversations:
      type: array
      items:
        type: object
        properties:
          thread: { $ref: "../_schemas.yaml#/Thread" }
          messages: { type: array, items: { $ref: "../_schemas.yaml#/Message" } }
        required: [thread, messages]
  required: [conversations]
examples:
  - input: {}
    output:
      conversations: []
