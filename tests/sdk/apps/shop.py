"""The models, the tool and the prompts that the Python applications share."""

from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from typing import Annotated, Literal

from pydantic import BaseModel, Field

# The tests look for PROMPT- and TOKEN- in what `capture` writes.
SYSTEM = "PROMPT-system: you take orders for a shop."
ASK = "PROMPT-user: two crates of crème fraîche, please."
USER = {"role": "user", "content": ASK}
CHAT = [{"role": "system", "content": SYSTEM}, USER]
MCP_URL = "https://mcp.example.invalid/s/TOKEN-path-0123456789abcdef/mcp?key=TOKEN-query"

Sku = Annotated[str, Field(pattern=r"^[A-Z]{3}-[0-9]{4}$")]
Quantity = Annotated[int, Field(ge=2, le=40)]


class Status(str, Enum):
    OPEN = "open"
    PAID = "paid"


class Line(BaseModel):
    sku: Sku
    quantity: Quantity
    price: Decimal = Field(ge=1, le=500, decimal_places=2)


class Address(BaseModel):
    city: str = Field(min_length=3, max_length=30, description="Where it goes (a town will do)")
    country: Literal["DE", "FR"]


class Order(BaseModel):
    """An order from a customer."""

    status: Status
    lines: list[Line] = Field(min_length=2, max_length=5)
    address: Address
    due: date
    placed: datetime
    discount: float = Field(ge=0.05, le=0.5)
    coupon: str | None = Field(default=None, pattern=r"^SAVE[0-9]{2}$")


class Stock(BaseModel):
    """Count what is in stock."""

    sku: Sku
    quantity: Quantity


STOCK_TOOL = {"name": "stock", "description": Stock.__doc__, "parameters": Stock.model_json_schema()}
tool_runs = []


def stock(sku: Sku, quantity: Quantity) -> str:
    """Count what is in stock."""
    tool_runs.append(Stock(sku=sku, quantity=quantity))
    return "PROMPT-result: 7 in stock"
