name: write
description: A tool.
class: write
scopes: []
resource: "a://x"
