# yaml-language-server: $schema=../../src/catalog/format/tool.schema.json
name: create_webhook
title: Register a webhook
description: Register an HTTPS address for an event. It is only stored, and this example never calls it.
# A webhook that is called carries mail out for as long as it exists, so it takes a person.
class: operator
scopes: [API_KEYS]
toolsets: [developer]
input:
  type: object
  properties:
    url: { type: string, format: uri, pattern: "^https://[^/?#]", maxLength: 2000, description: An HTTPS address. }
    event: { type: string, enum: [message.received, form.submitted], description: What it is to be told of. }
  required: [url, event]
output:
  type: object
  properties:
    webhook: { $ref: "../_schemas.yaml#/Webhook" }
    note: { type: string }
  required: [webhook, note]
examples:
  - input: { url: "https://hooks.example.com/mail", event: message.received }
    output:
      webhook: { url: "https://hooks.example.com/mail", event: message.received }
      note: The webhook is only stored. This example never calls it.
