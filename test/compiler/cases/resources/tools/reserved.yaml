name: reserved
description: A tool.
class: read
scopes: []
resource: "ui://page"
