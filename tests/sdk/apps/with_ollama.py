import ollama
from shop import ASK, CHAT, Order, stock

client = ollama.Client()
MODEL = "llama3.2"
FORMAT = Order.model_json_schema()


def order_format():
    reply = client.chat(MODEL, CHAT, format=FORMAT, options={"temperature": 0.3, "num_predict": 700})
    return Order.model_validate_json(reply.message.content)


def order_streamed():
    chunks = client.chat(MODEL, CHAT, format=FORMAT, stream=True)
    return Order.model_validate_json("".join(chunk.message.content for chunk in chunks))


def refused_generate():
    return client.generate(MODEL, ASK, format=FORMAT).response


def tool_loop(ask):
    # Of a parameter's constraints, the client sends only `enum`.
    properties = {"sku": {"type": "string", "enum": ["ABC-1234"]}, "quantity": {"type": "integer", "enum": [2, 4]}}
    parameters = {"type": "object", "properties": properties, "required": list(properties)}
    tools = [{"type": "function", "function": {"name": "stock", "description": stock.__doc__, "parameters": parameters}}]
    (message,) = [message for message in ask(CHAT, tools) if message.tool_calls]
    (call,) = message.tool_calls
    result = {"role": "tool", "tool_name": call.function.name, "content": stock(**call.function.arguments)}
    return "".join(message.content for message in ask([*CHAT, message, result], tools))


def text_tools():
    return tool_loop(lambda messages, tools: [client.chat(MODEL, messages, tools=tools).message])


def text_tools_streamed():
    return tool_loop(lambda messages, tools: [own.message for own in client.chat(MODEL, messages, tools=tools, stream=True)])
