name: wipe
description: A sample tool.
class: operator
scopes: []
title: Wipe
