name: shape
description: A tool.
class: read
scopes: []
resource: { url: "i://x" }
