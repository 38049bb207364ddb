name: address
description: A sample tool.
class: read
scopes: []
ui: https://example.com/page.html
