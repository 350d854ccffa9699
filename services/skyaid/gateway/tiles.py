"""The console's base map, from an MBTiles file."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from skyaid.errors import NotFoundError, SettingsError


class Tiles:
    def __init__(self, path: Path) -> None:
        self._address = f"{path.resolve().as_uri()}?mode=ro&immutable=1"
        try:
            about = dict(self._rows("SELECT name, value FROM metadata"))
            [(self.max_zoom,)] = self._rows("SELECT max(zoom_level) FROM tiles")
        except sqlite3.Error as error:
            raise SettingsError(f"{path}: not an MBTiles file ({error}).") from error
        if about.get("format") == "pbf" or self.max_zoom is None:
            raise SettingsError(f"{path}: it holds no picture tiles. Export the map as PNG, JPEG or WebP tiles.")
        self.credit = str(about.get("attribution", ""))

    def tile(self, zoom: int, x: int, y: int) -> bytes:
        """`y` counts from the north, and the file's rows from the south."""
        query = "SELECT tile_data FROM tiles WHERE zoom_level = ? AND tile_column = ? AND tile_row = ?"
        for (data,) in self._rows(query, zoom, x, 2**zoom - 1 - y):
            return bytes(data)
        raise NotFoundError("the map has no such tile.")

    def _rows(self, query: str, *values: int) -> list[Any]:
        with closing(sqlite3.connect(self._address, uri=True)) as file:
            return file.execute(query, values).fetchall()
