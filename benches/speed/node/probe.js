// What a team would write without schemaprobe: send each prompt, parse the reply, validate it.
// usage: node probe.js BASE_URL REQUESTS CONCURRENCY SCHEMA
import { Ajv } from "ajv";
import OpenAI from "openai";

const [baseURL, requests, concurrency, schemaText] = process.argv.slice(2);
/** @type {Record<string, unknown>} */
const schema = JSON.parse(schemaText);
const isValid = new Ajv().compile(schema);
const client = new OpenAI({ baseURL, apiKey: "unused" });
let sent = 0;
let passed = 0;

/** @returns {Promise<void>} */
async function work() {
  while (sent < Number(requests)) {
    const reply = await client.chat.completions.create({
      model: "instant",
      messages: [{ role: "user", content: `Describe order ${sent++} as JSON.` }],
      max_tokens: 100,
      response_format: { type: "json_schema", json_schema: { name: "probe", strict: true, schema } },
    });
    const { finish_reason, message } = reply.choices[0];
    if (finish_reason === "stop" && isValid(JSON.parse(message.content ?? ""))) passed++;
  }
}

await Promise.all(Array.from({ length: Number(concurrency) }, work));
process.exitCode = passed === Number(requests) ? 0 : 1;
