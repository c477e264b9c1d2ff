# The tools by which frameworks take a model's final answer. The stand-in may call these unasked,
# since a call hands the answer over and runs none of the application's tools.
#
# `name` and `description` are regular expressions, and a tool must match each one that a row has.
# Keep them narrow: a wrong match runs a user's tool with made-up arguments.

# pydantic-ai 2.84, _output.py. With several output types, the name of each follows. A name in lower
# case may be that of an output function, so only the default description vouches for it.
- name: ^final_result(_[A-Z0-9]\w*)?$
- description: '^(\S+: )?The final response which ends this conversation$'
# LiteLLM 1.115, constants.py
- name: ^json_tool_call$
# Vercel's AI SDK, @ai-sdk/anthropic 3.0
- name: ^json$
  description: ^Respond with a JSON object
# LangChain 1.7 for Python and 1.6 for JavaScript, when a schema has no name. One with a name gives
# that name to its tool, which then looks like any other.
- name: ^response_format_[0-9a-f]{4}$
- name: ^extract-[0-9]+$
- description: ^Tool for extracting structured output from the model's response\.$
# instructor 1.18, when a model has no docstring. It names the tool after the model, and mostly forces the call.
- description: ^Correctly extracted `.+` with all the required parameters with correct types$
# smolagents 1.26, default_tools.py
- name: ^final_answer$
# Google's ADK 2.17, set_model_response_tool.py
- name: ^set_model_response$
# CrewAI 1.15, llms/providers/
- name: ^structured_output$
# Strands Agents 1.70, tools/structured_output/
- description: '^IMPORTANT: This StructuredOutputTool should only be invoked'
