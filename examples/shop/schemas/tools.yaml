- type: function
  function:
    name: refund_order
    strict: true
    parameters:
      type: object
      properties:
        order_id: { type: string }
        reason: { type: string, enum: [damaged, late, unwanted] }
      required: [order_id, reason]
      additionalProperties: false
