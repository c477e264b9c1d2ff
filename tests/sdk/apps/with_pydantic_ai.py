from pydantic_ai import Agent, NativeOutput, PromptedOutput, ToolOutput
from shop import ASK, SYSTEM, Order, stock

MODELS = {
    "chat": "openai-chat:gpt-4o",
    "responses": "openai-responses:gpt-4o",
    "anthropic": "anthropic:claude-sonnet-4-5",
    "google": "google:gemini-3-flash-preview",
}
OUTPUTS = {"tool": ToolOutput, "native": NativeOutput, "prompted": PromptedOutput}


def agent(model, output):
    # With no retries, a value that the application turns down is an error.
    return Agent(model, instructions=SYSTEM, tools=[stock], output_type=output(Order), retries=0)


def plain(model, output):
    async def case():
        return (await agent(model, output).run(ASK)).output

    return case


def streamed(model):
    async def case():
        async with agent(model, ToolOutput).run_stream(ASK) as run:
            return await run.get_output()

    return case


for provider, name in MODELS.items():
    globals().update({f"loop_{provider}_{kind}": plain(name, output) for kind, output in OUTPUTS.items()})
    globals()[f"loop_{provider}_streamed"] = streamed(name)
