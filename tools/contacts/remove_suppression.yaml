# yaml-language-server: $schema=../../src/catalog/format/tool.schema.json
name: remove_suppression
title: Lift a suppression
description: >-
  Allow mail again to an address that unsubscribed or bounced. If a campaign is sending to a segment that it is in, this
  also needs the scope SEND_CAMPAIGNS.
# It overrides someone's wish not to be mailed, so it takes a person: no key runs it, whatever its scopes.
class: operator
scopes: [WRITE_CONTACTS]
toolsets: [contacts]
destructive: true
input:
  type: object
  properties:
    email: { type: string, format: email, description: The suppressed address. }
  required: [email]
output:
  type: object
  properties:
    email: { type: string, format: email }
    reason: { type: string, enum: [unsubscribed, bounced], description: Why it had been suppressed. }
  required: [email, reason]
examples:
  - input: { email: former-subscriber@example.com }
    output: { email: former-subscriber@example.com, reason: unsubscribed }
