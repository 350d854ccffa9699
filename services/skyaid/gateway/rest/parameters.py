"""What many routes take."""

from typing import Annotated

from fastapi import Depends, Header, Request

from skyaid.gateway.door import Door, ReviewDoor


async def _door(request: Request) -> Door:
    door: Door = request.app.state.door
    return door


AnyDoor = Annotated[ReviewDoor, Depends(_door)]
TheDoor = Annotated[Door, Depends(_door)]
IdempotencyKey = Annotated[str | None, Header(description="A retry with the same key makes no second one.")]
