# yaml-language-server: $schema=../../src/catalog/format/tool.schema.json
name: list_deals
title: List deals
description: List deals, the largest first. Give a stage to see only the deals in it.
class: read
scopes: [READ_CRM]
toolsets: [crm]
keywords: [sales pipeline, opportunities]
input:
  type: object
  properties:
    stage: { $ref: "../_schemas.yaml#/Stage" }
    limit: { type: integer, minimum: 1, maximum: 100, default: 20, description: The most deals to give. }
output:
  type: object
  properties:
    deals: { type: array, items: { $ref: "../_schemas.yaml#/Deal" } }
  required: [deals]
examples:
  - input: { stage: won }
    output:
      deals:
        - { id: del_shop, title: Sample renewal, contact_email: owner@shop.example.com, stage: won, value_usd: 1200 }
