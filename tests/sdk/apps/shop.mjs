// The schemas, the tool and the prompts that the JavaScript applications share.
import { z } from "zod";

export const SYSTEM = "PROMPT-system: you take orders for a shop.";
export const ASK = "PROMPT-user: two crates of crème fraîche, please.";
export const CHAT = [
  { role: "system", content: SYSTEM },
  { role: "user", content: ASK },
];

export const Stock = z.object({
  sku: z.string().regex(/^[A-Z]{3}-[0-9]{4}$/),
  quantity: z.number().int().min(2).max(40),
});

export const Order = z.object({
  id: z.uuid(),
  status: z.enum(["open", "paid"]),
  lines: z.array(Stock.extend({ price: z.number().positive().max(500) })).min(2).max(5),
  address: z.object({ city: z.string().min(3).max(30).describe("Where it goes (a town will do)"), email: z.email() }),
  due: z.iso.date(),
  placed: z.iso.datetime(),
  coupon: z.string().regex(/^SAVE[0-9]{2}$/).nullable(),
});

// The AI SDK sends Google no pattern and no bound, so no stand-in could meet them.
export const PlainStock = z.object({ sku: z.string(), quantity: z.number().int() });
export const PlainOrder = Order.extend({ lines: z.array(PlainStock), coupon: z.string().nullable() });

export const toolRuns = [];

export function stock(input) {
  toolRuns.push(input);
  return "PROMPT-result: 7 in stock";
}
