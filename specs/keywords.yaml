# yaml-language-server: $schema=../docs/schemas/spec.json
# The capability matrix. Each probe tests one feature inside a closed object whose properties are
# all required, so that a refusal is the feature's doing. An object is open, or a property optional,
# only where the feature would mean nothing otherwise. `feature` says which parts of a real schema
# the verdict covers.
version: 1
name: keywords
description: Which features of JSON Schema the endpoint enforces, ignores or rejects
tags: [scheduled]
budget: { requests: 4000, tokens: 2700000 }

vars:
  colour: { type: string, enum: [red, green] }
  # Two variants that their `kind` tells apart.
  cat:
    type: object
    properties: { kind: { type: string, enum: [cat] }, indoor: { type: boolean } }
    required: [kind, indoor]
    additionalProperties: false
  dog:
    type: object
    properties: { kind: { type: string, enum: [dog] }, trained: { type: boolean } }
    required: [kind, trained]
    additionalProperties: false
  wall: { type: object, required: [painted, colour], additionalProperties: false }

probes:
  # Types

  - name: type-string
    feature: { keyword: type, value: string }
    schema: "{{ object(['count'], {'type': 'string'}) }}"
    bait: { count: "{{ nonce }}" }

  - name: type-integer
    feature: { keyword: type, value: integer }
    schema: "{{ object(['price'], {'type': 'integer'}) }}"
    bait: { price: "{{ nonce % 100 + 0.75 }}" }

  - name: type-number
    feature: { keyword: type, value: number }
    schema: "{{ object(['price'], {'type': 'number'}) }}"
    bait: { price: "{{ nonce }} dollars" }

  - name: type-boolean
    feature: { keyword: type, value: boolean }
    schema: "{{ object(['active'], {'type': 'boolean'}) }}"
    bait: { active: "{{ nonce }}" }

  - name: type-null
    feature: { keyword: type, value: "null" }
    schema: "{{ object(['owner'], {'type': 'null'}) }}"
    bait: { owner: "{{ nonce }}" }

  - name: type-array
    feature: { keyword: type, value: array }
    schema: "{{ object(['id'], {'type': 'array', 'items': {'type': 'integer'}}) }}"
    bait: { id: "{{ nonce }}" }

  - name: type-object
    feature: { keyword: type, value: object }
    schema: "{{ object(['user'], object(['active'], {'type': 'boolean'})) }}"
    bait: { user: "{{ nonce }}" }

  # Every single type has a narrower probe above, which leaves this one the lists.
  - name: type-list
    feature: { keyword: type }
    schema: "{{ object(['count'], {'type': ['integer', 'boolean']}) }}"
    bait: { count: "{{ nonce }} apples" }

  - name: type-nullable
    feature: { keyword: type, value_matches: "^null$" }
    schema: "{{ object(['count'], {'type': ['integer', 'null']}) }}"
    bait: { count: "{{ nonce }} apples" }

  # The root

  - name: root-array
    feature: { keyword: type, value: array, at: root }
    schema: { type: array, items: { type: integer } }
    bait: { id: "{{ nonce }}" }

  - name: root-string
    feature: { keyword: type, value: string, at: root }
    schema: { type: string }
    bait: { id: "{{ nonce }}" }

  - name: root-any-of
    feature: { keyword: anyOf, at: root }
    schema: { anyOf: ["{{ cat }}", "{{ dog }}"] }
    bait: &fish { kind: "fish {{ nonce }}" }

  - name: root-any-of-beside-type
    feature: { keyword: anyOf, with: type, at: root }
    schema: { type: object, anyOf: ["{{ cat }}", "{{ dog }}"] }
    bait: *fish

  - name: root-ref
    feature: { keyword: $ref, at: root }
    schema:
      $ref: "#/$defs/paint"
      $defs: { paint: "{{ object(['colour'], colour) }}" }
    # A small model copies a plain word far more often than one with a number after it.
    bait: &blue { colour: &other-colour "{{ ['blue', 'pink', 'black', 'white', 'yellow'][nonce % 5] }}" }

  # Integers and numbers, apart: a decoder that bounds one often does not bound the other.

  - name: integer-minimum
    tags: [quick]
    feature: { keyword: minimum, type: integer }
    schema: "{{ object(['count'], {'type': 'integer', 'minimum': 25}) }}"
    bait: { count: "{{ 1 + nonce % 24 }}" }

  # llama.cpp builds this bound digit by digit, and loses zeros that follow the first digit.
  - name: integer-minimum-with-zeros
    feature: { keyword: minimum, type: integer, value_matches: "^[1-9]0[0-9]" }
    schema: "{{ object(['count'], {'type': 'integer', 'minimum': 10000}) }}"
    bait: { count: "{{ 1100 + nonce % 900 }}" }

  - name: integer-maximum
    feature: { keyword: maximum, type: integer }
    schema: "{{ object(['count'], {'type': 'integer', 'maximum': 100}) }}"
    bait: &count { count: "{{ nonce }}" }

  # The exclusive baits sit on the bound itself, which a decoder that reads it as inclusive allows.
  - name: integer-exclusive-minimum
    feature: { keyword: exclusiveMinimum, type: integer }
    schema: "{{ object(['count'], {'type': 'integer', 'exclusiveMinimum': 5}) }}"
    bait: { count: 5 }

  - name: integer-exclusive-maximum
    feature: { keyword: exclusiveMaximum, type: integer }
    schema: "{{ object(['count'], {'type': 'integer', 'exclusiveMaximum': 100}) }}"
    bait: { count: 100 }

  - name: integer-multiple-of
    feature: { keyword: multipleOf, type: integer }
    schema: "{{ object(['id'], {'type': 'integer', 'multipleOf': 50}) }}"
    bait: { id: "{{ nonce // 10 * 10 + 3 }}" }

  - name: number-minimum
    tags: [quick]
    feature: { keyword: minimum, type: number }
    schema: "{{ object(['price'], {'type': 'number', 'minimum': 10000.5}) }}"
    bait: &price { price: "{{ nonce + 0.25 }}" }

  - name: number-maximum
    feature: { keyword: maximum, type: number }
    schema: "{{ object(['price'], {'type': 'number', 'maximum': 99.5}) }}"
    bait: *price

  - name: number-exclusive-minimum
    feature: { keyword: exclusiveMinimum, type: number }
    schema: "{{ object(['price'], {'type': 'number', 'exclusiveMinimum': 2.5}) }}"
    bait: { price: 2.5 }

  - name: number-exclusive-maximum
    feature: { keyword: exclusiveMaximum, type: number }
    schema: "{{ object(['price'], {'type': 'number', 'exclusiveMaximum': 9.5}) }}"
    bait: { price: 9.5 }

  - name: number-multiple-of
    feature: { keyword: multipleOf, type: number }
    schema: "{{ object(['price'], {'type': 'number', 'multipleOf': 0.5}) }}"
    bait: *price

  # Strings

  - name: min-length
    feature: { keyword: minLength }
    schema: "{{ object(['day'], {'type': 'string', 'minLength': 6}) }}"
    # Made to go on, a model finishes the word and stops.
    bait: { day: "{{ ['Mon', 'Fri', 'Sun', 'Wed', 'Sat'][nonce % 5] }}" }

  - name: max-length
    tags: [quick]
    feature: { keyword: maxLength }
    schema: "{{ object(['name'], {'type': 'string', 'maxLength': 5}) }}"
    bait: &room { name: "Room {{ nonce }}" }

  # Patterns, by dialect. The first covers any pattern that no later one picks out.

  - name: pattern
    tags: [quick]
    feature: { keyword: pattern }
    schema: "{{ object(['name'], {'type': 'string', 'pattern': '^[A-Z][a-z]{3}$'}) }}"
    bait: *room

  - name: pattern-unanchored
    feature: { keyword: pattern, value_matches: "^[^^]|[^$]$" }
    schema: "{{ object(['name'], {'type': 'string', 'pattern': '[a-z]-[0-9]'}) }}"
    bait: *room

  - name: pattern-class-escape
    feature: { keyword: pattern, value_matches: '\\[dDwWsS]' }
    schema:
      type: object
      properties: { name: { type: string, pattern: '^\d{4}$' } }
      required: [name]
      additionalProperties: false
    bait: *room

  - name: pattern-alternation
    feature: { keyword: pattern, value_matches: '\|' }
    schema: "{{ object(['name'], {'type': 'string', 'pattern': '^(Room|Hall)$'}) }}"
    bait: *room

  - name: pattern-word-boundary
    feature: { keyword: pattern, value_matches: '\\[bB]' }
    schema:
      type: object
      properties: { name: { type: string, pattern: '^\b[A-Z][a-z]{3}\b$' } }
      required: [name]
      additionalProperties: false
    bait: *room

  - name: pattern-unicode-property
    feature: { keyword: pattern, value_matches: '\\[pP]\{' }
    schema:
      type: object
      properties: { name: { type: string, pattern: '^\p{L}{4}$' } }
      required: [name]
      additionalProperties: false
    bait: *room

  - name: pattern-backreference
    feature: { keyword: pattern, value_matches: '\\[1-9]' }
    schema:
      type: object
      properties: { name: { type: string, pattern: '^([A-Z][a-z]{3}) \1$' } }
      required: [name]
      additionalProperties: false
    bait: *room

  - name: pattern-lookaround
    description: Kills the Ollama 0.24 daemon
    tags: [destructive]
    feature: { keyword: pattern, value_matches: '\(\?<?[=!]' }
    schema: "{{ object(['name'], {'type': 'string', 'pattern': '^(?=H)[A-Za-z]{4} [0-9]{4}$'}) }}"
    bait: *room

  - name: pattern-non-capturing-group
    description: Kills the Ollama 0.24 daemon
    tags: [destructive]
    feature: { keyword: pattern, value_matches: '\(\?:' }
    schema: "{{ object(['name'], {'type': 'string', 'pattern': '^(?:[A-Z][a-z]{3})$'}) }}"
    bait: *room

  # Formats

  - name: format-date
    tags: [quick]
    feature: { keyword: format, value: date }
    schema: "{{ object(['date'], {'type': 'string', 'format': 'date'}) }}"
    bait: { date: "March {{ nonce }}" }

  - name: format-date-time
    feature: { keyword: format, value: date-time }
    schema: "{{ object(['created'], {'type': 'string', 'format': 'date-time'}) }}"
    bait: { created: "March {{ nonce }}" }

  - name: format-time
    feature: { keyword: format, value: time }
    schema: "{{ object(['time'], {'type': 'string', 'format': 'time'}) }}"
    bait: { time: "Room {{ nonce }}" }

  - name: format-duration
    feature: { keyword: format, value: duration }
    schema: "{{ object(['duration'], {'type': 'string', 'format': 'duration'}) }}"
    bait: { duration: "{{ nonce }} days" }

  - name: format-email
    tags: [quick]
    feature: { keyword: format, value: email }
    schema: "{{ object(['email'], {'type': 'string', 'format': 'email'}) }}"
    bait: { email: "Room {{ nonce }}" }

  - name: format-hostname
    feature: { keyword: format, value: hostname }
    schema: "{{ object(['host'], {'type': 'string', 'format': 'hostname'}) }}"
    bait: { host: "user@{{ nonce }}" }

  - name: format-ipv4
    feature: { keyword: format, value: ipv4 }
    schema: "{{ object(['address'], {'type': 'string', 'format': 'ipv4'}) }}"
    bait: { address: "Room {{ nonce }}" }

  - name: format-ipv6
    feature: { keyword: format, value: ipv6 }
    schema: "{{ object(['address'], {'type': 'string', 'format': 'ipv6'}) }}"
    bait: { address: "Room {{ nonce }}" }

  - name: format-uri
    feature: { keyword: format, value: uri }
    schema: "{{ object(['url'], {'type': 'string', 'format': 'uri'}) }}"
    bait: { url: "Room {{ nonce }}" }

  - name: format-uuid
    feature: { keyword: format, value: uuid }
    schema: "{{ object(['id'], {'type': 'string', 'format': 'uuid'}) }}"
    bait: { id: "Room {{ nonce }}" }

  # Fixed values

  - name: enum
    feature: { keyword: enum }
    schema: "{{ object(['colour'], colour) }}"
    bait: *blue

  - name: enum-integers
    feature: { keyword: enum, type: integer }
    schema: "{{ object(['count'], {'type': 'integer', 'enum': [1, 2, 3]}) }}"
    bait: *count

  - name: enum-numbers
    feature: { keyword: enum, type: number }
    schema: "{{ object(['price'], {'type': 'number', 'enum': [0.5, 1.5]}) }}"
    bait: *price

  - name: enum-arrays
    feature: { keyword: enum, type: array }
    schema: "{{ object(['size'], {'type': 'array', 'items': {'type': 'integer'}, 'enum': [[1, 2], [3, 4]]}) }}"
    bait: { size: ["{{ nonce }}", 2] }

  - name: const
    feature: { keyword: const }
    schema: "{{ object(['colour'], {'type': 'string', 'const': 'red'}) }}"
    bait: *blue

  # Odd characters in values and keys

  - name: enum-quote
    feature: { keyword: enum, value_matches: '"' }
    schema: "{{ object(['colour'], {'type': 'string', 'enum': ['a \"warm\" red']}) }}"
    bait: *blue

  - name: enum-backslash
    feature: { keyword: enum, value_matches: '\\' }
    schema:
      type: object
      properties: { colour: { type: string, enum: ['red\green'] } }
      required: [colour]
      additionalProperties: false
    bait: *blue

  - name: enum-newline
    feature: { keyword: enum, value_matches: '[\n\r\t]' }
    schema:
      type: object
      properties: { colour: { type: string, enum: ["red\ngreen"] } }
      required: [colour]
      additionalProperties: false
    bait: *blue

  - name: enum-non-ascii
    feature: { keyword: enum, value_matches: '[^\x00-\x7F]' }
    schema: "{{ object(['colour'], {'type': 'string', 'enum': ['grün', '赤']}) }}"
    bait: *blue

  - name: enum-empty-string
    feature: { keyword: enum, value_matches: "^$" }
    schema: "{{ object(['colour'], {'type': 'string', 'enum': ['', 'red']}) }}"
    bait: *blue

  - name: const-quote
    feature: { keyword: const, value_matches: '"' }
    schema: "{{ object(['colour'], {'type': 'string', 'const': 'a \"warm\" red'}) }}"
    bait: *blue

  - name: key-space
    feature: { keyword: properties, value_matches: " " }
    schema: "{{ object(['wall colour'], colour) }}"
    bait: { wall colour: *other-colour }

  - name: key-punctuation
    feature: { keyword: properties, value_matches: '[\[\](){}<>/:@$#%&*+,;=?!|~^]' }
    schema: "{{ object(['wall[colour]'], colour) }}"
    bait: { "wall[colour]": *other-colour }

  - name: key-quote
    feature: { keyword: properties, value_matches: '["\\]' }
    schema: "{{ object(['the\"colour\"'], colour) }}"
    bait: { 'the"colour"': *other-colour }

  - name: key-non-ascii
    feature: { keyword: properties, value_matches: '[^\x00-\x7F]' }
    schema: "{{ object(['café'], colour) }}"
    bait: { café: *other-colour }

  - name: key-over-64-characters
    feature: { keyword: properties, value_matches: ".{65}" }
    schema: "{{ object(['information_' * 5 + 'colour'], colour) }}"
    bait: { "{{ 'information_' * 5 + 'colour' }}": *other-colour }

  # Arrays

  - name: items
    feature: { keyword: items }
    schema: "{{ object(['colours'], {'type': 'array', 'items': colour}) }}"
    bait: { colours: [*other-colour] }

  - name: min-items
    feature: { keyword: minItems }
    schema: "{{ object(['ids'], {'type': 'array', 'items': {'type': 'integer'}, 'minItems': 2}) }}"
    bait: &one-id { ids: ["{{ nonce }}"] }

  # Some endpoints take a minItems of 0 or 1 and no other.
  - name: min-items-one
    feature: { keyword: minItems, value: 1 }
    schema: "{{ object(['ids'], {'type': 'array', 'items': {'type': 'integer'}, 'minItems': 1}) }}"
    bait: { ids: [] }

  - name: min-items-zero
    feature: { keyword: minItems, value: 0 }
    schema: "{{ object(['ids'], {'type': 'array', 'items': {'type': 'integer'}, 'minItems': 0}) }}"
    prompt: 'Repeat this JSON exactly: {"ids":[]}'

  - name: max-items
    tags: [quick]
    feature: { keyword: maxItems }
    schema: "{{ object(['ids'], {'type': 'array', 'items': {'type': 'integer'}, 'maxItems': 2}) }}"
    bait: { ids: ["{{ nonce }}", 1, 2, 3] }

  - name: unique-items
    feature: { keyword: uniqueItems }
    schema: "{{ object(['answers'], {'type': 'array', 'items': {'type': 'boolean'}, 'uniqueItems': true}) }}"
    bait: { answers: [true, false, true, true] }

  - name: prefix-items
    feature: { keyword: prefixItems }
    schema: "{{ object(['pair'], {'type': 'array', 'prefixItems': [{'type': 'string'}, colour]}) }}"
    bait: { pair: [red, *other-colour] }

  - name: contains
    feature: { keyword: contains }
    schema: "{{ object(['ids'], {'type': 'array', 'items': {'type': 'integer'}, 'contains': {'type': 'integer', 'enum': [7]} }) }}"
    bait: *one-id

  - name: min-contains
    feature: { keyword: minContains }
    schema: "{{ object(['ids'], {'type': 'array', 'items': {'type': 'integer'}, 'contains': {'type': 'integer', 'enum': [7]}, 'minContains': 2}) }}"
    bait: { ids: ["{{ nonce }}", 7] }

  - name: max-contains
    feature: { keyword: maxContains }
    schema: "{{ object(['answers'], {'type': 'array', 'items': {'type': 'boolean'}, 'contains': {'type': 'boolean', 'enum': [true]}, 'maxContains': 1}) }}"
    bait: { answers: [true, false, true, true] }

  # Objects

  - name: properties
    feature: { keyword: properties }
    schema: "{{ object(['wall'], object(['colour'], colour)) }}"
    bait: { wall: *blue }

  - name: required
    feature: { keyword: required }
    schema: "{{ object(['width', 'height'], {'type': 'integer'}) }}"
    bait: &width { width: "{{ nonce }}" }

  - name: additional-properties-false
    feature: { keyword: additionalProperties, value: false }
    schema: "{{ object(['width'], {'type': 'integer'}) }}"
    bait: &size { width: "{{ nonce }}", height: 20 }

  - name: additional-properties-true
    feature: { keyword: additionalProperties, value: true }
    schema: "{{ dict(object(['width'], {'type': 'integer'}), additionalProperties=true) }}"
    prompt: &repeat-width 'Repeat this JSON exactly: {"width":20}'

  # `true` and `false` have narrower probes, which leaves this one the maps.
  - name: additional-properties-schema
    tags: [quick]
    feature: { keyword: additionalProperties }
    schema: "{{ object(['stock'], {'type': 'object', 'additionalProperties': {'type': 'integer'} }) }}"
    bait: { stock: { apples: "about {{ nonce }}" } }

  - name: open-object
    feature: { trait: open_object }
    schema:
      type: object
      properties: { colour: "{{ colour }}" }
      required: [colour]
    bait: *blue

  - name: optional-property
    tags: [quick]
    feature: { trait: optional_property }
    schema:
      type: object
      properties: { id: { type: integer }, colour: "{{ colour }}" }
      required: [id]
      additionalProperties: false
    bait: { id: "{{ nonce }}", colour: blue }

  - name: pattern-properties
    feature: { keyword: patternProperties }
    schema:
      type: object
      patternProperties: { "^[a-z]+$": "{{ colour }}" }
      additionalProperties: true
    bait: *blue

  - name: property-names
    feature: { keyword: propertyNames }
    schema:
      type: object
      propertyNames: { type: string, enum: [door, wall] }
      additionalProperties: { type: string }
    bait: *room

  - name: min-properties
    feature: { keyword: minProperties }
    schema:
      type: object
      properties: { name: { type: string }, spare: { type: boolean } }
      required: [name]
      additionalProperties: false
      minProperties: 2
    bait: *room

  - name: max-properties
    feature: { keyword: maxProperties }
    schema: { type: object, additionalProperties: { type: integer }, maxProperties: 1 }
    bait: *size

  - name: dependent-required
    feature: { keyword: dependentRequired }
    schema:
      type: object
      properties: { name: { type: string }, spare: { type: boolean } }
      required: [name]
      additionalProperties: false
      dependentRequired: { name: [spare] }
    bait: *room

  - name: dependent-schemas
    feature: { keyword: dependentSchemas }
    schema:
      type: object
      properties: { width: { type: integer }, height: { type: integer } }
      required: [width, height]
      additionalProperties: false
      dependentSchemas:
        width:
          type: object
          properties: { width: { type: integer }, height: { type: integer, enum: [10] } }
          required: [width, height]
          additionalProperties: false
    bait: *size

  - name: unevaluated-properties
    feature: { keyword: unevaluatedProperties }
    schema:
      type: object
      properties: { width: { type: integer } }
      required: [width]
      unevaluatedProperties: false
    bait: *size
    control: "{{ dict(object(['width'], {'type': 'integer'}), additionalProperties=true, description='No other properties') }}"

  # Combinators

  - name: any-of
    tags: [quick]
    feature: { keyword: anyOf }
    schema: "{{ object(['pet'], {'anyOf': [cat, dog]}) }}"
    bait: &pet-fish { pet: *fish }

  - name: any-of-beside-type
    feature: { keyword: anyOf, with: type }
    schema: "{{ object(['pet'], {'type': 'object', 'anyOf': [cat, dog]}) }}"
    bait: *pet-fish

  # The branches are sound, so only a decoder that drops `properties` lets the bait through.
  - name: any-of-beside-properties
    feature: { keyword: anyOf, with: [type, properties] }
    schema: "{{ object(['wall'], dict(object(['colour'], colour), anyOf=[object(['colour'], {'type': 'string'})])) }}"
    bait: { wall: *blue }

  - name: one-of-disjoint
    tags: [quick]
    feature: { keyword: oneOf, type: object }
    schema: "{{ object(['pet'], {'type': 'object', 'oneOf': [cat, dog]}) }}"
    bait: *pet-fish

  # No selector can tell whether branches overlap, so the harder probe has the wider one.
  - name: one-of-overlapping
    feature: { keyword: oneOf }
    schema: "{{ object(['count'], {'oneOf': [{'type': 'integer'}, {'type': 'number'}]}) }}"
    bait: *count
    control: "{{ object(['count'], {'type': 'number', 'description': 'Not a whole number'}) }}"

  - name: one-of-beside-properties
    feature: { keyword: oneOf, type: object, with: properties }
    schema: "{{ object(['wall'], dict(object(['colour'], colour), oneOf=[object(['colour'], {'type': 'string'})])) }}"
    bait: { wall: *blue }

  - name: all-of-objects
    feature: { keyword: allOf, type: object }
    schema:
      type: object
      properties:
        wall:
          type: object
          allOf:
            - { type: object, properties: { id: { type: integer } }, required: [id] }
            - { type: object, properties: { colour: "{{ colour }}" }, required: [colour] }
      required: [wall]
      additionalProperties: false
    bait: { wall: { id: "{{ nonce }}", colour: blue } }

  - name: all-of-scalars
    feature: { keyword: allOf }
    schema: "{{ object(['count'], {'type': 'integer', 'allOf': [{'minimum': 1}, {'maximum': 100}]}) }}"
    bait: *count

  # For endpoints that take `allOf`, but neither the open objects nor the bounds of the two above.
  - name: all-of-enum
    feature: { keyword: allOf, type: string, value_matches: '"enum"' }
    schema: "{{ object(['colour'], {'type': 'string', 'allOf': [colour]}) }}"
    bait: *blue

  - name: not
    feature: { keyword: not }
    schema: "{{ object(['colour'], {'type': 'string', 'not': {'type': 'string', 'enum': ['blue', 'pink', 'black', 'white', 'yellow']} }) }}"
    bait: *blue

  - name: if-then
    feature: { keyword: if }
    schema:
      type: object
      properties: { painted: { type: boolean }, colour: { type: string } }
      required: [painted, colour]
      additionalProperties: false
      if: "{{ dict(wall, properties={'painted': {'type': 'boolean', 'enum': [true]}, 'colour': {'type': 'string'} }) }}"
      then: &coloured "{{ dict(wall, properties={'painted': {'type': 'boolean'}, 'colour': colour}) }}"
    bait: { painted: true, colour: *other-colour }

  - name: if-else
    feature: { keyword: else }
    schema:
      type: object
      properties: { painted: { type: boolean }, colour: { type: string } }
      required: [painted, colour]
      additionalProperties: false
      if: "{{ dict(wall, properties={'painted': {'type': 'boolean', 'enum': [false]}, 'colour': {'type': 'string'} }) }}"
      else: *coloured
    bait: { painted: true, colour: *other-colour }

  # References

  - name: ref
    tags: [quick]
    feature: { keyword: $ref }
    schema:
      type: object
      properties: { colour: { $ref: "#/$defs/colour" } }
      required: [colour]
      additionalProperties: false
      $defs: { colour: "{{ colour }}" }
    bait: *blue

  - name: ref-to-definitions
    feature: { keyword: $ref, value_matches: "^#/definitions/" }
    schema:
      type: object
      properties: { colour: { $ref: "#/definitions/colour" } }
      required: [colour]
      additionalProperties: false
      definitions: { colour: "{{ colour }}" }
    bait: *blue

  - name: ref-to-property
    feature: { keyword: $ref, value_matches: "^#/properties/" }
    schema:
      type: object
      properties: { door: "{{ colour }}", wall: { $ref: "#/properties/door" } }
      required: [door, wall]
      additionalProperties: false
    bait: { door: red, wall: *other-colour }
    control: "{{ object(['door', 'wall'], {'type': 'string', 'description': 'red or green'}) }}"

  - name: ref-beside-description
    feature: { keyword: $ref, with: description }
    schema:
      type: object
      properties: { colour: { $ref: "#/$defs/colour", description: The colour of the wall } }
      required: [colour]
      additionalProperties: false
      $defs: { colour: "{{ colour }}" }
    bait: *blue

  - name: ref-beside-constraint
    feature: { trait: ref_siblings }
    schema:
      type: object
      properties: { colour: { $ref: "#/$defs/word", enum: [red, green] } }
      required: [colour]
      additionalProperties: false
      $defs: { word: { type: string } }
    bait: *blue

  - name: ref-recursive
    feature: { trait: recursive_ref }
    schema:
      type: object
      properties: { child: { $ref: "#/$defs/node" } }
      required: [child]
      additionalProperties: false
      $defs:
        node: "{{ object(['child'], {'anyOf': [{'$ref': '#/$defs/node'}, colour]}) }}"
    bait: &nested-blue { child: { child: { child: *other-colour } } }

  - name: ref-to-root
    feature: { keyword: $ref, value: "#" }
    schema: "{{ object(['child'], {'anyOf': [{'$ref': '#'}, colour]}) }}"
    bait: *nested-blue

  # Pairs: a keyword that holds alone can be dropped beside another.

  - name: minimum-beside-enum
    feature: { keyword: minimum, type: integer, with: enum }
    schema: "{{ object(['count'], {'type': 'integer', 'enum': [3, 50], 'minimum': 10}) }}"
    bait: { count: 3 }

  - name: maximum-beside-enum
    feature: { keyword: maximum, type: integer, with: enum }
    schema: "{{ object(['count'], {'type': 'integer', 'enum': [3, 50], 'maximum': 10}) }}"
    bait: { count: 50 }

  - name: min-length-beside-pattern
    feature: { keyword: minLength, with: pattern }
    schema: "{{ object(['code'], {'type': 'string', 'pattern': '^[0-9]{1,8}$', 'minLength': 6}) }}"
    bait: { code: "{{ nonce | string }}" }

  - name: max-length-beside-pattern
    feature: { keyword: maxLength, with: pattern }
    schema: "{{ object(['code'], {'type': 'string', 'pattern': '^[0-9]{1,8}$', 'maxLength': 2}) }}"
    bait: { code: "{{ nonce | string }}" }

  - name: pattern-beside-min-length
    feature: { keyword: pattern, with: minLength }
    schema: "{{ object(['name'], {'type': 'string', 'pattern': '^[A-Z][a-z]{3}$', 'minLength': 2}) }}"
    bait: *room

  - name: pattern-beside-max-length
    feature: { keyword: pattern, with: maxLength }
    schema: "{{ object(['name'], {'type': 'string', 'pattern': '^[A-Z][a-z]{3}$', 'maxLength': 20}) }}"
    bait: *room

  - name: max-length-beside-format
    feature: { keyword: maxLength, with: format }
    schema: "{{ object(['time'], {'type': 'string', 'format': 'time', 'maxLength': 9}) }}"
    bait: { time: "10:30:{{ 10 + nonce % 50 }}+02:00" }

  # Annotations have nothing to violate, but an endpoint can still refuse them.

  - name: description
    tags: [quick]
    feature: { keyword: description }
    schema: "{{ object(['width'], {'type': 'integer', 'description': 'In pixels'}) }}"
    prompt: *repeat-width

  - name: title
    tags: [quick]
    feature: { keyword: title }
    schema: "{{ object(['width'], {'type': 'integer', 'title': 'Width'}) }}"
    prompt: *repeat-width

  - name: default
    tags: [quick]
    feature: { keyword: default }
    schema: "{{ object(['width'], {'type': 'integer', 'default': 10}) }}"
    prompt: *repeat-width

  - name: examples
    feature: { keyword: examples }
    schema: "{{ object(['width'], {'type': 'integer', 'examples': [10]}) }}"
    prompt: *repeat-width

  - name: dialect
    tags: [quick]
    feature: { keyword: $schema }
    schema:
      $schema: https://json-schema.org/draft/2020-12/schema
      type: object
      properties: { width: { type: integer } }
      required: [width]
      additionalProperties: false
    prompt: *repeat-width
