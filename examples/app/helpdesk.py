"""Sorts a ticket with a model that can look up orders."""

import json

from models import Labels, Triage
from openai import OpenAI
from openai.types.chat import (
    ChatCompletionFunctionToolParam,
    ChatCompletionMessageParam,
)

MODEL = "gpt-4o-mini"
FIND_ORDER: ChatCompletionFunctionToolParam = {
    "type": "function",
    "function": {
        "name": "find_order",
        "description": "Gives the state of an order.",
        "strict": True,
        "parameters": {
            "type": "object",
            "properties": {"number": {"type": "string", "pattern": "^ORD-[0-9]{5}$"}},
            "required": ["number"],
            "additionalProperties": False,
        },
    },
}


def triage(client: OpenAI, ticket: str) -> Triage | None:
    messages: list[ChatCompletionMessageParam] = [
        {"role": "system", "content": "Sort the ticket. Use find_order if it names an order."},
        {"role": "user", "content": ticket},
    ]
    while True:
        reply = client.chat.completions.parse(
            model=MODEL, messages=messages, tools=[FIND_ORDER], response_format=Triage
        ).choices[0].message
        if not reply.tool_calls:
            return reply.parsed
        for call in reply.tool_calls:
            name, arguments = call.function.name, call.function.arguments
            messages += [
                {
                    "role": "assistant",
                    "tool_calls": [
                        {"id": call.id, "type": "function", "function": {"name": name, "arguments": arguments}}
                    ],
                },
                {"role": "tool", "tool_call_id": call.id, "content": json.dumps({"state": "held at the depot"})},
            ]


def label(client: OpenAI, ticket: str) -> Labels | None:
    reply = client.chat.completions.parse(
        model=MODEL, messages=[{"role": "user", "content": f"Label this ticket: {ticket}"}], response_format=Labels
    )
    return reply.choices[0].message.parsed


if __name__ == "__main__":
    ticket = "Order ORD-20417 has not come."
    print(triage(OpenAI(), ticket))
    print(label(OpenAI(), ticket))
