"""What a command says when a job has ended."""

import sys
from typing import TYPE_CHECKING

from skyaid.cli.terminal import BAD_INPUT, COMPLETE, PARTIAL, printable

if TYPE_CHECKING:
    from skyaid.results.records import Result

MAX_GAPS_SHOWN = 5


def exit_status(result: Result) -> int:
    return {"complete": COMPLETE, "partial": PARTIAL, "failed": BAD_INPUT}[result.status]


def summarise(result: Result, took_s: float, places: list[str], unwritten: str | None = None) -> None:
    """Causes go to standard error, one to a line."""
    from skyaid.results import wording

    gaps, causes = result.coverage.gaps, []
    for gap in gaps[:MAX_GAPS_SHOWN]:
        when = f", {wording.clock(gap.start_s)} to {wording.clock(gap.end_s)}" if gap.end_s else ""
        causes.append(f"{gap.source}{when}: {gap.reason}")
    if len(gaps) > MAX_GAPS_SHOWN:
        causes.append(f"{len(gaps) - MAX_GAPS_SHOWN} more gaps are listed in the report.")
    for cause in filter(None, [*causes, unwritten]):
        print(f"skyaid: {printable(cause)}", file=sys.stderr)
    if result.status == "failed":
        return

    lines = [f"{result.status.capitalize()} in {took_s:.1f} s. {wording.what_was_analysed(result)}"]
    lines += filter(None, [wording.ground_covered(result)])
    if result.sightings:
        best = result.sightings[0]
        where = f"{best.source} at {wording.clock(best.best_s)}" if best.best_s else best.source
        lines.append(f"{wording.found(result)}. The best scores {best.score:.2f}, in {where}.")
        if best.position:
            lines.append(f"{best.position.lat:.6f}, {best.position.lon:.6f}. {wording.position_caveat(best.position)}")
        else:
            lines.append(f"No position: {best.position_reason}")
    else:
        lines.append(f"Nobody was detected in what was analysed. {wording.NOT_CLEARED}")
    if model := result.models.get("awareness"):
        events = wording.counted(len(result.events), "event") if result.events else "no events"
        lines.append(f"Awareness (trained on {model.basis}): {events}.")
    print(*map(printable, [*lines, *places]), sep="\n")
