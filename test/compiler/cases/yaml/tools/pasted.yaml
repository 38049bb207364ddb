name: pasted
description: From a web page.
