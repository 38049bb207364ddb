# yaml-language-server: $schema=../../src/catalog/format/tool.schema.json
name: delete_contact
title: Delete a contact
description: >-
  Delete a contact for good, and take it out of every segment. Its conversations, deals and any suppression stay. A
  person must confirm, so give them the link in the first answer, then repeat the same call.
class: write
scopes: [WRITE_CONTACTS]
toolsets: [contacts]
destructive: true
confirm: true
input:
  type: object
  properties:
    email: { $ref: "../_schemas.yaml#/Email" }
  required: [email]
output:
  type: object
  properties:
    deleted: { type: string, format: email }
  required: [deleted]
examples:
  - input: { email: customer@example.com }
    output:
      deleted: customer@example.com
