# yaml-language-server: $schema=../../src/catalog/format/tool.schema.json
name: list_campaigns
title: List campaigns
description: List campaigns, each with its status, its segments and its number of recipients.
class: read
scopes: [READ_CAMPAIGNS]
toolsets: [campaigns]
input:
  type: object
  properties:
    status: { type: string, enum: [draft, sending, paused, completed], description: Only campaigns with this status. }
output:
  type: object
  properties:
    campaigns: { type: array, items: { $ref: "../_schemas.yaml#/Campaign" } }
  required: [campaigns]
examples:
  - input: { status: sending }
    output:
      campaigns:
        - { id: cmp_newsletter, name: Sample newsletter, status: sending, segment_ids: [seg_customers], recipients: 2 }
