version: 1
name: sample
scopes:
  READ_ORDERS: Read orders
toolsets:
  orders: Orders
