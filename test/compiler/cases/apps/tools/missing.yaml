name: missing
description: A sample tool.
class: read
scopes: []
ui: ./nowhere.html
