"""What many routes take."""

from typing import Annotated, Any

from fastapi import Depends, Header, Request

from skyaid.gateway.context import ReviewGateway


async def gateway_of(request: Request) -> Any:
    return request.app.state.gateway


AnyGateway = Annotated[ReviewGateway, Depends(gateway_of)]
IdempotencyKey = Annotated[str | None, Header(description="A retry with the same key makes no second one.")]
