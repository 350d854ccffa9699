"""What the platform's routes take."""

from typing import Annotated

from fastapi import Depends

from skyaid.gateway.platform import Gateway
from skyaid.gateway.rest.parameters import gateway_of

PlatformGateway = Annotated[Gateway, Depends(gateway_of)]
