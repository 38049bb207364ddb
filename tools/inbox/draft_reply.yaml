# yaml-language-server: $schema=../../src/catalog/format/tool.schema.json
name: draft_reply
title: Draft a reply
description: Save a draft reply to a conversation, for a person to review. Nothing is sent.
class: write
scopes: { anyOf: [AI_DRAFT, WRITE_UNIBOX] }
toolsets: [inbox]
keywords: [answer an email]
destructive: false
appliesLimits: [mailbox]
input:
  type: object
  properties:
    thread_id: { $ref: "../_schemas.yaml#/ThreadId" }
    body: { $ref: "../_schemas.yaml#/ReplyBody" }
  required: [thread_id, body]
output:
  type: object
  properties:
    draft: { $ref: "../_schemas.yaml#/Draft" }
  required: [draft]
examples:
  - input: { thread_id: thr_pricing, body: Thank you for asking. A quote follows today. }
    output:
      draft: { id: drf_1, thread_id: thr_pricing, body: Thank you for asking. A quote follows today. }
