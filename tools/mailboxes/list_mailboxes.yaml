# yaml-language-server: $schema=../../src/catalog/format/tool.schema.json
name: list_mailboxes
title: List mailboxes
description: List the mailboxes that this credential may use, with their ids and addresses.
class: read
scopes: [READ_MAILBOXES]
toolsets: [mailboxes]
appliesLimits: [mailbox]
output:
  type: object
  properties:
    mailboxes:
      type: array
      items:
        type: object
        properties:
          id: { type: string }
          name: { type: string }
          email: { type: string, format: email }
        required: [id, name, email]
  required: [mailboxes]
examples:
  - input: {}
    output:
      mailboxes:
        - { id: mbx_sales, name: Sample Sales, email: sales@inbox.test }
        - { id: mbx_support, name: Sample Support, email: support@inbox.test }
