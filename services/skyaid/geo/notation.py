"""A position in the notations that search teams use, all on WGS 84."""

from mgrs import MGRS


def decimal_degrees(lat: float, lon: float) -> str:
    return f"{lat:.6f}, {lon:.6f}"


def degrees_minutes(lat: float, lon: float) -> str:
    def one(value: float, letters: str) -> str:
        degrees, thousandths = divmod(round(abs(value) * 60_000), 60_000)
        return f"{degrees}°{thousandths / 1000:06.3f}'{letters[value < 0]}"

    return f"{one(lat, 'NS')} {one(lon, 'EW')}"


def mgrs(lat: float, lon: float) -> str:
    code = MGRS().toMGRS(lat, lon)
    return f"{code[:-12]} {code[-12:-10]} {code[-10:-5]} {code[-5:]}"


def utm(lat: float, lon: float) -> str:
    """With the latitude band's letter, as GPS receivers show it. Empty near the poles, where there is no UTM."""
    if not -80 <= lat < 84:
        return ""
    code = MGRS().toMGRS(lat, lon)
    zone, _, easting_m, northing_m = MGRS().MGRSToUTM(code)
    return f"{zone}{code[-13]} {easting_m:.0f}E {northing_m:.0f}N"


def all_notations(lat: float, lon: float) -> list[str]:
    in_utm = [f"UTM {text}"] if (text := utm(lat, lon)) else []
    return [decimal_degrees(lat, lon), degrees_minutes(lat, lon), *in_utm, f"MGRS {mgrs(lat, lon)}"]
