# yaml-language-server: $schema=../../src/catalog/format/tool.schema.json
name: get_inbox_stats
title: Count conversations
description: Count each mailbox's conversations, how many are unread, and the messages that it received and sent.
class: read
scopes: [READ_ANALYTICS]
toolsets: [analytics]
appliesLimits: [mailbox]
output:
  type: object
  properties:
    mailboxes:
      type: array
      items:
        type: object
        properties:
          mailbox_id: { type: string }
          conversations: { type: integer }
          unread: { type: integer }
          received: { type: integer }
          sent: { type: integer }
        required: [mailbox_id, conversations, unread, received, sent]
  required: [mailboxes]
examples:
  - input: {}
    output:
      mailboxes:
        - { mailbox_id: mbx_sales, conversations: 3, unread: 1, received: 3, sent: 0 }
        - { mailbox_id: mbx_support, conversations: 2, unread: 1, received: 3, sent: 1 }
