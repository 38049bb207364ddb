# yaml-language-server: $schema=../../src/catalog/format/tool.schema.json
name: list_webhooks
title: List webhooks
description: List the registered webhooks. They are only stored, and this example never calls one.
# A webhook's address is often its only secret, so no READ_ scope shows it.
class: read
scopes: [API_KEYS]
toolsets: [developer]
output:
  type: object
  properties:
    webhooks: { type: array, items: { $ref: "../_schemas.yaml#/Webhook" } }
  required: [webhooks]
examples:
  - input: {}
    output:
      webhooks:
        - { url: "https://hooks.example.com/forms", event: form.submitted }
