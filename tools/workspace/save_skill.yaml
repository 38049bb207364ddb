# yaml-language-server: $schema=../../src/catalog/format/tool.schema.json
name: save_skill
title: Write a skill
description: Create or replace a skill, the instructions that load_skill gives to every agent of this workspace.
# Models follow this text unfenced, so an agent that could write it could give orders to every other.
class: operator
scopes: [WRITE_WORKSPACE]
toolsets: [workspace]
destructive: true
input:
  type: object
  properties:
    name: { $ref: "../_schemas.yaml#/Label" }
    instructions: { type: string, minLength: 1, maxLength: 10000, description: What an agent is to do. }
  required: [name, instructions]
output:
  type: object
  properties:
    name: { type: string }
    instructions: { type: string }
  required: [name, instructions]
examples:
  - input: { name: refunds, instructions: Promise no refund. Label the conversation billing. }
    output:
      name: refunds
      instructions: Promise no refund. Label the conversation billing.
