# yaml-language-server: $schema=../../src/catalog/format/tool.schema.json
name: suppress_address
title: Stop mail to an address
description: Stop all mail to an address, such as when its owner asks to unsubscribe. Only a person can undo this.
class: write
scopes: [WRITE_CONTACTS]
toolsets: [contacts]
keywords: [opt out, do not contact, block list]
destructive: true
input:
  type: object
  properties:
    email: { $ref: "../_schemas.yaml#/Email" }
    reason: { type: string, enum: [unsubscribed, bounced], default: unsubscribed, description: Why mail is to stop. }
  required: [email]
output:
  type: object
  properties:
    email: { type: string, format: email }
    reason: { type: string, enum: [unsubscribed, bounced], description: An earlier reason is kept. }
  required: [email, reason]
examples:
  - input: { email: customer@example.com }
    output:
      email: customer@example.com
      reason: unsubscribed
