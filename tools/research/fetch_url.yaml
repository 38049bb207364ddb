# yaml-language-server: $schema=../../src/catalog/format/tool.schema.json
name: fetch_url
title: Fetch a web page
description: Fetch a public web page, and give its first 20,000 characters. A private address is refused.
# It changes nothing, but an address can carry the inbox out in its query, so it takes a person.
class: operator
scopes: [FETCH_WEB]
toolsets: [research]
input:
  type: object
  properties:
    url: { type: string, format: uri, pattern: "^https?://", maxLength: 2000, description: The page's address. }
  required: [url]
output:
  type: object
  properties:
    status: { type: integer }
    content_type: { type: string }
    text: { type: string }
    truncated: { type: boolean }
  required: [status, content_type, text, truncated]
# This fetch passes toolc's outbound guard, on every redirect. A handler's own would not.
code: |
  const reply = await fetch(parameters.url);
  const text = await reply.text();
  return {
    status: reply.status,
    content_type: reply.headers.get('content-type') ?? '',
    text: text.slice(0, 20000),
    truncated: text.length > 20000,
  };
examples:
  - input: { url: "https://example.com/" }
    output:
      status: 200
      content_type: text/html
      text: <h1>Example Domain</h1>
      truncated: false
