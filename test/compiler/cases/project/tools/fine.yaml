{ name: fine, description: Fine., class: read, scopes: [READ_ORDERS, SEND_MAIL] }
