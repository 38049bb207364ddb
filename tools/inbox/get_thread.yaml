# yaml-language-server: $schema=../../src/catalog/format/tool.schema.json
name: get_thread
title: Read a conversation
description: Read one conversation, with its messages (oldest first) and its drafts. It is not marked as read.
class: read
scopes: [READ_UNIBOX]
toolsets: [inbox]
keywords: [open an email]
appliesLimits: [mailbox]
resource: "inbox://threads/{thread_id}"
ui: { page: ./_conversation/index.html, calls: [draft_reply], prefersBorder: true }
input:
  type: object
  properties:
    thread_id: { $ref: "../_schemas.yaml#/ThreadId" }
  required: [thread_id]
output:
  type: object
  properties:
    thread: { $ref: "../_schemas.yaml#/Thread" }
    messages: { type: array, items: { $ref: "../_schemas.yaml#/Message" } }
    drafts: { type: array, items: { $ref: "../_schemas.yaml#/Draft" } }
  required: [thread, messages, drafts]
examples:
  - input: { thread_id: thr_pricing }
    output:
      thread:
        id: thr_pricing
        mailbox_id: mbx_sales
        subject: Pricing for 20 seats
        contact_name: Sample Prospect
        contact_email: prospect@example.com
        unread: true
        labels: [lead]
        last_message_at: "2025-01-09T09:30:00.000Z"
      messages:
        - { direction: inbound, body: "What would 20 seats cost for a year?", sent_at: "2025-01-09T09:30:00.000Z" }
      drafts: []
