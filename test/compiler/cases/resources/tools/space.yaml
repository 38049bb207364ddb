name: space
description: A tool.
class: read
scopes: []
resource: "f://my notes"
