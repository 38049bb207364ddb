# yaml-language-server: $schema=../../src/catalog/format/tool.schema.json
name: set_thread_labels
title: Label a conversation
description: Replace all of a conversation's labels. To add one, send those that it already has too.
class: write
scopes: [WRITE_UNIBOX]
toolsets: [inbox]
keywords: [tag an email]
appliesLimits: [mailbox]
input:
  type: object
  properties:
    thread_id: { $ref: "../_schemas.yaml#/ThreadId" }
    labels:
      type: array
      items: { $ref: "../_schemas.yaml#/Label" }
      maxItems: 20
      description: Every label that the conversation is to have. An empty list removes them all.
  required: [thread_id, labels]
output:
  type: object
  properties:
    thread_id: { type: string }
    labels: { type: array, items: { $ref: "../_schemas.yaml#/Label" } }
  required: [thread_id, labels]
examples:
  - input: { thread_id: thr_pricing, labels: [lead, follow-up] }
    output: { thread_id: thr_pricing, labels: [lead, follow-up] }
