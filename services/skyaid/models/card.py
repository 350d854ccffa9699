"""A model's card: its manifest, for people to read."""

from collections.abc import Sequence

from skyaid.models.manifest import Common, DetectorManifest, VerifierManifest

CARD_FILE = "README.md"


def card(manifest: Common) -> str:
    lines = [f"# {manifest.name}", "", f"Precision: {manifest.precision}. Terms: {manifest.terms}", ""]
    lines += table(["trained on", "credit", "terms"], [[c.name, c.credit, c.terms] for c in manifest.trained_on])
    measures = list(dict.fromkeys(measure for figures in manifest.accuracy.values() for measure in figures))
    if not measures:
        return "\n".join([*lines, "", "Its accuracy has not been measured with skyaid.", ""])
    rows = [[name, *(str(figures.get(name, "")) for figures in manifest.accuracy.values())] for name in measures]
    lines += [
        "",
        *table(["measure", *manifest.accuracy], rows),
        "",
        "Measured on held-out data, through the serving code.",
    ]
    if isinstance(manifest, DetectorManifest):
        lines += ["A set that labels no people is scored on drones.", *_method("default", manifest.min_score)]
    if isinstance(manifest, VerifierManifest):
        lines += ["The boxes are those of its set's detector.", *_method("likely", manifest.likely_score)]
    return "\n".join([*lines, ""])


def _method(threshold: str, score: float) -> list[str]:
    return [
        f"Recall and false boxes are at IoU 0.25, at the {threshold} score of {score} unless a rate of false boxes per",
        "megapixel is named. `false_before_90_percent` counts the false boxes in the whole set that rank above 90% of",
        "the people who are found at any score. `_low` and `_high` bound 90% of the figures over resampled photos.",
    ]


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> list[str]:
    return [f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows)]
