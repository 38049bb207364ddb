name: mail
description: A sample tool.
class: send
scopes: []
ui: ./page.html
