# yaml-language-server: $schema=../../src/catalog/format/tool.schema.json
name: list_form_submissions
title: List form submissions
description: List what people submitted in the website's forms, newest first.
class: read
scopes: [READ_FORMS]
toolsets: [forms]
input:
  type: object
  properties:
    form: { type: string, enum: [contact, demo], description: Only submissions of this form. }
    limit: { type: integer, minimum: 1, maximum: 100, default: 20, description: The most submissions to give. }
output:
  type: object
  properties:
    submissions:
      type: array
      items:
        type: object
        properties:
          form: { type: string }
          email: { type: string, format: email }
          message: { type: string }
          submitted_at: { type: string, format: date-time }
        required: [form, email, message, submitted_at]
  required: [submissions]
examples:
  - input: { form: contact }
    output:
      submissions:
        - form: contact
          email: visitor@example.com
          message: Is there a free trial?
          submitted_at: "2025-01-08T09:00:00.000Z"
