# yaml-language-server: $schema=../../src/catalog/format/tool.schema.json
name: set_campaign_status
title: Change a campaign's status
description: >-
  Start, pause or complete a campaign. Starting one (the status "sending") also needs the scope SEND_CAMPAIGNS.
  A completed campaign cannot be changed again.
class: write
scopes: [WRITE_CAMPAIGNS]
toolsets: [campaigns]
input:
  type: object
  properties:
    campaign_id: { $ref: "../_schemas.yaml#/CampaignId" }
    status: { type: string, enum: [sending, paused, completed], description: The status that it is to have. }
  required: [campaign_id, status]
output:
  type: object
  properties:
    campaign: { $ref: "../_schemas.yaml#/Campaign" }
  required: [campaign]
examples:
  - input: { campaign_id: cmp_newsletter, status: paused }
    output:
      campaign:
        { id: cmp_newsletter, name: Sample newsletter, status: paused, segment_ids: [seg_customers], recipients: 2 }
