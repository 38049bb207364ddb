name: has spaces
descripton: Misspelt.
class: reed
scopes: READ_ORDERS
toolsets: [order]
timeout: 30
confirm: yes
