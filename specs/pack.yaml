version: 1
name: builtin
description: Limits, keywords and awkward replies, for any endpoint
