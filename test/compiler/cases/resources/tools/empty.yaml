name: empty
description: A tool.
class: read
scopes: []
resource: ""
