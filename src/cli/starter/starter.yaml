# yaml-language-server: $schema=spec.schema.json
# One probe of each kind. `schemaprobe plan --target prod` shows what they would cost, and
# `schemaprobe run builtin --target prod` measures every built-in limit and keyword.
version: 1
name: starter
budget: { requests: 200, time: 10m }  # hard caps, for each target

probes:
  # A sweep grows `n` until the schema is rejected, or is accepted and no longer enforced.
  - name: enum-size
    sweep: { from: 1, to: 2048, measures: enum_values }
    schema:
      type: object
      properties:
        choice: { type: string, enum: "{{ names('value_', n) }}" }
      required: [choice]
      additionalProperties: false
    # The model is asked to repeat this value, which breaks the schema. It can do so only if
    # nothing enforces the schema. `nonce` changes with each sample.
    bait: { choice: "other_{{ nonce }}" }

  # A feature probe gives a verdict on one keyword, which `check` applies to your schemas.
  - name: enum
    feature: { keyword: enum }
    # `object` builds a closed object whose keys are all required.
    schema: "{{ object(['size'], {'type': 'string', 'enum': ['small', 'large']}) }}"
    bait: { size: "medium_{{ nonce }}" }
    expect: enforced  # without this, any verdict passes

  # A corpus sends inputs of your own. Each reply must finish, parse, validate and meet `assert`.
  - name: triage
    schema_file: ../schemas/ticket.json
    system: Summarise the support ticket and give its priority, as JSON.
    samples: 3
    assert:
      - value is in_key_order(['summary', 'priority'])
      - value is free_of_controls('\n')
    corpus:  # or `corpus_file: tickets.csv`, with a column named `input`
      - { name: plain, input: My parcel is a week late. }
      - { name: quotes, input: 'The page says "C:\new" and then {"error": 1}.' }
      - { name: accents, input: Où est mon colis ? }
