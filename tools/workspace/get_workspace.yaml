# yaml-language-server: $schema=../../src/catalog/format/tool.schema.json
name: get_workspace
title: Describe the workspace
description: >-
  Get the credits that are left for generate_reply_draft, and the names of the skills that load_skill can load.
class: read
scopes: [READ_WORKSPACE]
toolsets: [workspace]
output:
  type: object
  properties:
    credits: { type: integer }
    skills: { type: array, items: { type: string } }
  required: [credits, skills]
examples:
  - input: {}
    output:
      credits: 10
      skills: [reply-style, triage]
