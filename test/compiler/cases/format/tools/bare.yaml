name: bare
description: Has neither a class nor scopes.
