"""A pattern as the bytes of a picture, a film or an applet."""

import io
from collections.abc import Callable
from dataclasses import replace

from PIL import Image

from lifeloom import limits
from lifeloom.errors import LifeloomError, quote, require_extra
from lifeloom.formats import Document
from lifeloom.picture import applet, raster, shooting, svg
from lifeloom.picture.options import Options
from lifeloom.picture.shooting import Film

_LEAST_FILM_SECONDS = 3  # of a video that loops; few players repeat one by themselves


def _png(document: Document, options: Options) -> bytes:
    file = io.BytesIO()
    raster.draw(shooting.still(document, options), options.grid).save(file, "png", compress_level=3)
    return file.getvalue()


def _svg(document: Document, options: Options) -> bytes:
    title = document.about.name or str(document.rule)
    return svg.write(shooting.still(document, options), options.grid, title).encode()


def _indexed(image: Image.Image) -> Image.Image:
    """Keeps the exact colours, if there are few enough."""
    return image.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)


def _gif(document: Document, options: Options) -> bytes:
    film = Film.of(document, options)
    view, file = film.view(), io.BytesIO()
    if view.width * view.height * film.count > limits.GIF_PIXELS:
        raise LifeloomError("a GIF is limited to 2^30 pixels over all its frames; make an MP4")
    images = (_indexed(raster.draw(frame, options.grid)) for frame in film.frames(view))
    next(images).save(
        file,
        "gif",
        save_all=True,
        append_images=images,
        duration=round(100 / film.fps) * 10,
        loop=0,
    )
    return file.getvalue()


def _mp4(document: Document, options: Options) -> bytes:
    av, film, file = require_extra("video", "av"), Film.of(document, options), io.BytesIO()
    view = film.view()
    view = replace(view, width=view.width + view.width % 2, height=view.height + view.height % 2)
    repeats = -(-_LEAST_FILM_SECONDS * film.fps // film.count) if film.period else 1
    try:
        with av.open(file, "w", "mp4") as video:
            quality = {"crf": "18", "preset": "veryfast"}
            stream = video.add_stream(
                "h264", film.fps, quality, width=view.width, height=view.height, pix_fmt="yuv420p"
            )
            for _ in range(repeats):
                for frame in film.frames(view):
                    image = raster.draw(frame, options.grid)
                    video.mux(stream.encode(av.VideoFrame.from_image(image)))
            video.mux(stream.encode())
    except av.FFmpegError as error:
        raise LifeloomError(f"the video could not be encoded: {error.strerror}") from None
    return file.getvalue()


def _html(document: Document, options: Options) -> bytes:
    return applet.write(shooting.advanced(document, options.generations or 0), options).encode()


_MAKERS = {"png": _png, "svg": _svg, "gif": _gif, "mp4": _mp4, "html": _html}


def maker(extension: str) -> Callable[[Document, Options], bytes]:
    if extension not in _MAKERS:
        known = ", ".join(f".{name}" for name in _MAKERS)
        raise LifeloomError(f"cannot render the format {quote(extension)}; use one of {known}")
    return _MAKERS[extension]
