# yaml-language-server: $schema=../../src/catalog/format/tool.schema.json
name: list_threads
title: List conversations
description: List conversations, newest first. Use get_thread to read the messages of one.
class: read
scopes: [READ_UNIBOX]
toolsets: [inbox]
keywords: [unread mail, new email]
appliesLimits: [mailbox]
input:
  type: object
  properties:
    unread_only: { type: boolean, default: false, description: Leave out conversations that have been read. }
    label: { type: string, description: Only conversations that have this label. }
    limit: { type: integer, minimum: 1, maximum: 100, default: 20, description: The most conversations to give. }
output:
  type: object
  properties:
    threads: { type: array, items: { $ref: "../_schemas.yaml#/Thread" } }
  required: [threads]
examples:
  - input: { unread_only: true, limit: 1 }
    output:
      threads:
        - id: thr_pricing
          mailbox_id: mbx_sales
          subject: Pricing for 20 seats
          contact_name: Sample Prospect
          contact_email: prospect@example.com
          unread: true
          labels: [lead]
          last_message_at: "2025-01-09T09:30:00.000Z"
