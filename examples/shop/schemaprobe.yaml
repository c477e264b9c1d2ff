version: 1

targets:
  # The simulator stands in for a real endpoint, so that the example costs nothing.
  # Yours would say, for example, `provider: openai` and `model: gpt-4o-mini`.
  prod:
    provider: sim

check:
  accept:
    - file: schemas/order.json
      pointer: /properties/customer_email
      subject: format
      reason: The mailer checks addresses before it sends.
