# yaml-language-server: $schema=../../src/catalog/format/tool.schema.json
name: load_skill
title: Load a skill
description: Load this team's instructions for a kind of work, such as "triage" or "reply-style". Load them before doing it.
class: read
scopes: []
toolsets: [workspace]
# The instructions name it, so a model should not have to search for it.
pinned: true
# A model is meant to follow this text, so it is not fenced. That is safe only while no agent's tool can write a skill.
trusted: true
input:
  type: object
  properties:
    name: { type: string, minLength: 1, maxLength: 64, description: The skill's name. }
  required: [name]
output:
  type: object
  properties:
    name: { type: string }
    instructions: { type: string }
  required: [name, instructions]
examples:
  - input: { name: reply-style }
    output:
      name: reply-style
      instructions: Answer the question first, in under 100 words. Promise no price or date. Save the reply as a draft.
