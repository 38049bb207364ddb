# yaml-language-server: $schema=../dist/catalog/format/prompt.schema.json
name: reply
title: Draft a reply
description: Have the assistant draft a reply to one conversation, in the team's style.
scopes: [READ_UNIBOX]
arguments:
  thread_id:
    description: The conversation to answer.
    required: true
    complete: { tool: list_threads, values: threads.id }
  tone:
    description: How the reply should sound.
    enum: [friendly, formal, brief]
    default: friendly
messages:
  - resource: "inbox://threads/{{thread_id}}"
  - text: |
      Load the skill "reply-style". Then write a {{tone}} reply to the conversation above,
      and save it with draft_reply.
