name: erase
description: Erase the notes.
class: write
scopes: []
