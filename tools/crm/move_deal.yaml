# yaml-language-server: $schema=../../src/catalog/format/tool.schema.json
name: move_deal
title: Move a deal
description: Move a deal to another stage. Its contact is not told.
class: write
scopes: [WRITE_CRM]
toolsets: [crm]
keywords: [mark an opportunity won or lost]
input:
  type: object
  properties:
    deal_id: { type: string, minLength: 1, maxLength: 64, description: "A deal's id, as list_deals gives it." }
    stage: { $ref: "../_schemas.yaml#/Stage" }
  required: [deal_id, stage]
output:
  type: object
  properties:
    deal: { $ref: "../_schemas.yaml#/Deal" }
  required: [deal]
examples:
  - input: { deal_id: del_shop, stage: lost }
    output:
      deal: { id: del_shop, title: Sample renewal, contact_email: owner@shop.example.com, stage: lost, value_usd: 1200 }
