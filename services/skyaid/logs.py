"""The platform's log: one JSON object to a line, on standard error."""

import json
import logging
from datetime import UTC, datetime


class JsonLines(logging.Formatter):
    """`extra={"job": id}` names the job."""

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            "job": getattr(record, "job", None),
            "traceback": record.exc_info and self.formatException(record.exc_info),
        }
        return json.dumps({key: value for key, value in entry.items() if value})


def log_as_json(*others: str) -> None:
    """`others` are libraries' loggers, of which only warnings and errors are kept."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    for name in ("skyaid", *others):
        logger = logging.getLogger(name)
        logger.handlers, logger.propagate = [handler], False
        logger.setLevel(logging.INFO if name == "skyaid" else logging.WARNING)
