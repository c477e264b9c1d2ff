import anthropic
from shop import MCP_URL, STOCK_TOOL, SYSTEM, USER, Order, stock

client = anthropic.Anthropic()
REQUEST = {"model": "claude-sonnet-4-5", "max_tokens": 900, "system": SYSTEM, "messages": [USER]}


def order_parsed():
    return client.messages.parse(**REQUEST, output_format=Order).parsed_output


def order_streamed():
    with client.messages.stream(**REQUEST, output_format=Order) as stream:
        return stream.get_final_message().parsed_output


def text_by_hand():
    tools = [{"name": "stock", "description": STOCK_TOOL["description"], "input_schema": STOCK_TOOL["parameters"]}]
    first = client.messages.create(**REQUEST, tools=tools)
    assert first.stop_reason == "tool_use", first
    (call,) = first.content
    result = {"type": "tool_result", "tool_use_id": call.id, "content": stock(**call.input)}
    messages = [USER, {"role": "assistant", "content": first.content}, {"role": "user", "content": [result]}]
    return client.messages.create(**{**REQUEST, "messages": messages}, tools=tools).content[0].text


def runner(**options):
    tools = [anthropic.beta_tool(stock)]
    return client.beta.messages.tool_runner(**REQUEST, tools=tools, output_format=Order, max_iterations=5, **options)


def loop_runner():
    return runner().until_done().parsed_output


def loop_runner_streamed():
    return runner(stream=True).until_done().parsed_output


def order_mcp():
    return client.beta.messages.parse(
        **REQUEST,
        output_format=Order,
        mcp_servers=[{"type": "url", "name": "warehouse", "url": MCP_URL, "authorization_token": "TOKEN-authorization"}],
        tools=[{"type": "mcp_toolset", "mcp_server_name": "warehouse"}],
        betas=["mcp-client-2025-11-20"],
    ).parsed_output
