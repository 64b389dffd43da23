"""Pictures. A scan's text comes from OCR, and a photograph is no document."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image, ImageChops, ImageFilter, ImageOps

from tfidf_cli.document import PAGE_BREAK, Mark, Part
from tfidf_cli.errors import NotADocumentError
from tfidf_cli.readers.content import Content, Context, utf8

_KINDS = ["BMP", "JPEG", "PNG", "TIFF", "WEBP"]
_SMALLEST = 400  # pixels on the longer side; below that it is an icon
_GLANCE = 500
_INK = 40  # how much darker than the paper around it, out of 255
_FLAT = 14


@contextmanager
def opened(data: bytes) -> Iterator[Image.Image]:
    try:
        with Image.open(io.BytesIO(data), formats=_KINDS) as image:
            yield image
    except OSError, Image.DecompressionBombError:
        raise NotADocumentError("it is not a picture that can be read") from None


def upright(image: Image.Image, mode: str) -> Image.Image:
    """A picture as it is shown: turned as the camera was held, and on white if transparent."""
    image = ImageOps.exif_transpose(image)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert(mode)


def read_image(data: bytes, context: Context) -> Content:
    with opened(data) as image:
        count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        if count == 1 and not _looks_like_paper(image):
            raise NotADocumentError("it is a photograph")
    pages, marks, line = [], [], 1
    texts = [context.recognise(number) for number in range(1, count + 1)]
    if texts == [""] * count:
        raise NotADocumentError("it is a picture without text")
    for number, text in enumerate(texts, 1):
        marks += [Mark(Part.PAGE, line, number), Mark(Part.OCR, line)]
        pages.append(text or "")
        line += pages[-1].count("\n") + 1
    return Content(utf8(f"\n{PAGE_BREAK}".join(pages)).rstrip(), tuple(marks))


def _looks_like_paper(image: Image.Image) -> bool:
    """Whether a picture is pale and even, with a little ink. It takes 1% of OCR's time."""
    if max(image.size) < _SMALLEST:
        return False
    image.draft("RGB", (_GLANCE, _GLANCE))
    image.thumbnail((_GLANCE, _GLANCE))
    _, saturation, brightness = upright(image, "RGB").convert("HSV").split()
    grey = upright(image, "L")
    paper = grey.filter(ImageFilter.MaxFilter(5))
    darkness = ImageChops.subtract(paper, grey)
    is_paper = ImageChops.darker(
        darkness.point(lambda level: 255 * (level < _FLAT)),
        ImageChops.darker(
            saturation.point(lambda level: 255 * (level < 90)),
            brightness.point(lambda level: 255 * (level > 120)),
        ),
    )
    pixels = image.width * image.height
    ink = sum(darkness.histogram()[_INK:]) / pixels
    return is_paper.histogram()[255] / pixels > 0.45 and 0.0005 < ink < 0.4
