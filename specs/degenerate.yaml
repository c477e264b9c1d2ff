# yaml-language-server: $schema=../docs/schemas/spec.json
# Canned replies for every outcome, so nothing here touches the network. `schemaprobe simulate`
# can serve them to your own client.
version: 1
name: degenerate
description: Empty, broken and failed replies, and the outcome that each one gets
tags: [fast]
budget: { requests: 200 }

defaults:
  samples: 1
  prompt: Summarise the weather in one word, as JSON.
  schema:
    type: object
    properties:
      summary: { type: string }
    required: [summary]
    additionalProperties: false

probes:
  - name: empty
    expect: empty
    corpus:
      - { name: empty-content, stub: { content: "" } }
      - { name: null-content, stub: { finish_reason: stop } }
      - { name: only-whitespace, stub: { content: " \n\t\n" } }
      - { name: answer-left-in-reasoning, stub: { content: "", reasoning: '{"summary":"rain"}' } }

  - name: truncated
    expect: truncated
    corpus:
      - { name: cut-mid-string, stub: { content: '{"summary":"rain, then', finish_reason: length } }
      - { name: cut-after-the-object, stub: { content: '{"summary":"rain"}', finish_reason: length } }
      - name: reasoning-used-the-cap
        stub: { content: "", reasoning: "First I should decide which season it", finish_reason: length }
      - name: runaway-whitespace
        stub:
          finish_reason: length
          content: "{\"summary\":
            \n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t
            \n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t
            \n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t
            \n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t\n\t"

  - name: refused
    expect: refused
    corpus:
      - { name: refusal, stub: { refusal: I cannot help with that. } }
      - { name: content-filter, stub: { content: "", finish_reason: content_filter } }

  - name: not-json
    expect: not_json
    corpus:
      - { name: code-fence, stub: { content: "```json\n{\"summary\":\"rain\"}\n```" } }
      - { name: prose-before, stub: { content: 'Here you are: {"summary":"rain"}' } }
      - { name: only-prose, stub: { content: It will rain. } }
      - { name: think-block, stub: { content: '<think>Grey skies.</think>{"summary":"rain"}' } }
      - { name: trailing-text, stub: { content: '{"summary":"rain"} Anything else?' } }
      - { name: two-objects, stub: { content: '{"summary":"rain"}{"summary":"sun"}' } }
      - { name: trailing-comma, stub: { content: '{"summary":"rain",}' } }
      - { name: single-quotes, stub: { content: "{'summary':'rain'}" } }
      - { name: raw-newline-in-string, stub: { content: "{\"summary\":\"rain\nsun\"}" } }
      - { name: unclosed-but-finished, stub: { content: '{"summary":"rain"' } }
      - { name: control-characters, stub: { content: "\0\e[31m]]></failure>" } }

  - name: invalid
    expect: invalid
    corpus:
      - { name: missing-property, stub: { content: "{}" } }
      - { name: wrong-type, stub: { content: '{"summary":7}' } }
      - { name: extra-property, stub: { content: '{"summary":"rain","wind":3}' } }
      - { name: repeated-key, stub: { content: '{"summary":"rain","summary":"sun"}' } }
      - { name: bare-array, stub: { content: '[{"summary":"rain"}]' } }
      - { name: bare-null, stub: { content: "null" } }
      - { name: encoded-twice, stub: { content: '"{\"summary\":\"rain\"}"' } }

  - name: assertion
    expect: assertion
    assert:
      - "value['summary'] == 'café'"
    corpus:
      - { name: blank-value, stub: { content: '{"summary":""}' } }
      - { name: mangled-escape, stub: { content: '{"summary":"caf\u0000e9"}' } }

  - name: valid
    corpus:
      - { name: plain, stub: { content: '{"summary":"rain"}' } }
      - { name: padded, stub: { content: "\n  {\"summary\": \"rain\"}\n" } }
      - { name: with-reasoning, stub: { content: '{"summary":"rain"}', reasoning: Grey skies. } }
      - name: content-as-parts
        stub:
          body:
            choices:
              - finish_reason: stop
                message: { role: assistant, content: [{ type: text, text: '{"summary":"rain"}' }] }

  - name: rejected
    expect: rejected
    corpus:
      - name: schema-too-deep
        stub:
          status: 400
          content: "Invalid schema for response_format 'reply': 12 levels of nesting exceeds limit of 10."
      - name: keyword-not-permitted
        stub:
          status: 400
          content: "Invalid schema for response_format 'reply': In context=(), 'allOf' is not permitted."

  - name: crashed
    expect: crashed
    corpus:
      - { name: server-error, stub: { status: 500, content: The model runner stopped. } }
      - { name: connection-dropped, stub: { drop: true } }

  - name: error
    expect: error
    corpus:
      - { name: auth, stub: { status: 401, content: Incorrect API key provided. } }
      - name: quota
        stub:
          status: 429
          body: { error: { message: No credit is left., type: insufficient_quota, code: insufficient_quota } }
      - { name: rate-limit, stub: { status: 429, content: Too many requests. } }
      - name: overloaded
        stub:
          status: 529
          body: { error: { message: Overloaded, type: overloaded_error } }
      - name: context-overflow
        stub:
          status: 400
          body: { error: { message: The prompt does not fit., code: context_length_exceeded } }
      - name: unknown-model
        stub:
          status: 404
          body: { error: { message: The model does not exist., code: model_not_found } }
      - name: unsupported-parameter
        stub: { status: 400, content: "Unsupported parameter: 'response_format'." }
