name: plain
description: A tool.
class: read
scopes: []
resource: "k://all"
