"""Send Bokeh's and Panel's scripts compressed, and compress each only once."""

import asyncio
import functools
import gzip
from pathlib import Path

from tornado.web import StaticFileHandler


@functools.lru_cache(32)
def _compressed(path: str) -> bytes:
    return gzip.compress(Path(path).read_bytes(), 6)


class CompressedScripts(StaticFileHandler):
    """To be mixed into a handler of static files."""

    async def get(self, path: str, include_body: bool = True) -> None:
        takes_gzip = "gzip" in self.request.headers.get("Accept-Encoding", "")
        if not (include_body and takes_gzip and path.endswith(".js")):
            return await super().get(path, include_body)
        self.path = self.parse_url_path(path)
        unchecked = self.get_absolute_path(self.root, self.path)
        self.absolute_path = self.validate_absolute_path(self.root, unchecked)
        if self.absolute_path is None:
            return None
        self.modified = self.get_modified_time()
        self.set_headers()
        if self.should_return_304():
            return self.set_status(304)
        self.set_header("Content-Encoding", "gzip")
        return self.write(await asyncio.to_thread(_compressed, self.absolute_path))
