# yaml-language-server: $schema=../docs/schemas/spec.json
# Every reply asked for here is valid under its schema, so a failure means that the endpoint (or a
# weak model) changed a correct answer into another one that also validates.
version: 1
name: fidelity
description: Replies that validate and are still wrong
tags: [scheduled]
budget: { requests: 300, tokens: 250000 }

defaults:
  reply_tokens: 128
  prompt: "Repeat this JSON exactly: {{ wanted | json }}"
  assert:
    - value == wanted

probes:
  - name: key-order
    title: The order of keys
    advice: Do not count on the order of keys here. Ask for the reasoning in a request of its own.
    description: Keys come back in schema order, so that reasoning is written before the answer
    assert:
      - value | list == wanted | list
    corpus:
      - name: reasoning-before-answer
        schema: "{{ object(['reasoning', 'answer'], {'type': 'string'}) }}"
        vars: { wanted: { reasoning: two and two, answer: four } }
      - name: neither-sorted-nor-reversed
        schema: "{{ object(['width', 'depth', 'height'], {'type': 'integer'}) }}"
        vars: { wanted: { width: 4, depth: 2, height: 3 } }
      - name: numeric-keys
        schema: "{{ object(['20', '3', '100'], {'type': 'integer'}) }}"
        vars: { wanted: { "20": 1, "3": 2, "100": 3 } }

  - name: maps
    title: The entries of a map
    advice: Ask for an array of key and value pairs in place of a map.
    description: An object with free keys keeps its entries
    # These providers refuse maps outright, which the keywords spec records.
    when: "provider not in ['openai', 'openai-responses', 'azure', 'azure-responses', 'anthropic', 'bedrock', 'bedrock-anthropic', 'bedrock-openai', 'groq']"
    corpus:
      - name: typed-values
        schema: "{{ object(['stock'], {'type': 'object', 'additionalProperties': {'type': 'integer'} }) }}"
        vars: { wanted: { stock: { apples: 3, pears: 5 } } }
      - name: any-values
        schema: "{{ object(['labels'], {'type': 'object', 'additionalProperties': true}) }}"
        vars: { wanted: { labels: { size: large, count: 2 } } }

  - name: escapes
    title: Text with awkward characters
    advice: Compare copied text with its source in your own code, or try a larger model.
    description: Text survives the decoder character for character
    schema: "{{ object(['text'], {'type': 'string'}) }}"
    prompt: "Repeat this JSON exactly: {{ {'text': input} | json }}"
    assert:
      - value['text'] == input
    corpus:
      - { name: accents, input: café déjà vu }
      - { name: quotes, input: 'say "hello" twice' }
      - { name: backslashes, input: 'C:\new\table' }
      - { name: newline, input: "one\ntwo" }
      - { name: markup, input: "<b>salt & pepper</b>" }
      - { name: chinese, input: 你好 }
      - { name: emoji, input: "good 😀" }
      - name: unicode-escape
        input: café
        prompt: 'Repeat this JSON exactly: {"text":"{{ input[:3] }}\u00e9"}'

  - name: numbers
    title: Long and exact numbers
    advice: Ask for such numbers as strings, and parse them in your own code.
    description: Numbers are not rounded or cut short
    corpus:
      - name: past-32-bits
        schema: "{{ object(['id'], {'type': 'integer'}) }}"
        vars: { wanted: { id: 4294967297 } }
      - name: past-53-bits
        schema: "{{ object(['id'], {'type': 'integer'}) }}"
        vars: { wanted: { id: 9007199254740993 } }
      - name: negative-fraction
        schema: "{{ object(['change'], {'type': 'number'}) }}"
        vars: { wanted: { change: -0.125 } }

  - name: enum-reach
    title: The choice of any enum value
    advice: Make the values differ early in their text, or try a larger model.
    description: Any value of an enum can be chosen
    corpus:
      - name: last-of-250
        schema: "{{ object(['choice'], {'type': 'string', 'enum': names('v', 250)}) }}"
        vars: { wanted: { choice: v249 } }
      - name: last-of-1000
        schema: "{{ object(['choice'], {'type': 'string', 'enum': names('v', 1000)}) }}"
        vars: { wanted: { choice: v999 } }
      - name: extends-another-value
        schema: "{{ object(['choice'], {'type': 'string', 'enum': ['open', 'open_later']}) }}"
        vars: { wanted: { choice: open_later } }

  - name: unions
    title: The choice of any branch of a union
    advice: Put the tag of each branch first, or try a larger model.
    description: The last branch of a union can be chosen
    corpus:
      - name: "null"
        schema: "{{ object(['count'], {'anyOf': [{'type': 'integer'}, {'type': 'null'}]}) }}"
        vars: { wanted: { count: null } }
      - name: last-object
        schema: "{{ object(['shape'], {'anyOf': [object(['radius'], {'type': 'integer'}), object(['side'], {'type': 'integer'})]}) }}"
        vars: { wanted: { shape: { side: 4 } } }
