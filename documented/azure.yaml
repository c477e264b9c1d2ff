# Azure OpenAI, by the page as it stood in May 2026. It still gives OpenAI's first limits and keyword
# bans, so a deployment may take more than this.
date: 2026-12-25
sources:
  - https://github.com/MicrosoftDocs/azure-ai-docs/blob/main/articles/foundry/openai/includes/how-to-structured-outputs-content.md
speaks_for: [azure, azure-responses]

limits:
  - { metric: depth, up_to: 5, past_it: rejected }
  - { metric: properties, up_to: 100, past_it: rejected }

features:
  enforced:
    - { keyword: type }
    - { keyword: properties }
    - { keyword: required }
    - { keyword: additionalProperties, value: false }
    - { keyword: items }
    - { keyword: enum }
    - { keyword: anyOf }
    - { keyword: $ref }
    - { trait: recursive_ref }
  rejected:
    - { keyword: anyOf, at: root }
    - { trait: open_object }
    - { trait: optional_property }
    - { keyword: minLength }
    - { keyword: maxLength }
    - { keyword: pattern }
    - { keyword: format }
    - { keyword: minimum }
    - { keyword: maximum }
    - { keyword: multipleOf }
    - { keyword: minItems }
    - { keyword: maxItems }
    - { keyword: uniqueItems }
    - { keyword: contains }
    - { keyword: minContains }
    - { keyword: maxContains }
    - { keyword: unevaluatedItems }
    - { keyword: patternProperties }
    - { keyword: propertyNames }
    - { keyword: minProperties }
    - { keyword: maxProperties }
    - { keyword: unevaluatedProperties }
