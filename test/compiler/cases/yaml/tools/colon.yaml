name: colon
description: Lists: all of them
