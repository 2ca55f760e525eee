"""The ways in which editors paste a picture into an answer."""

import pytest

from helpers.classroom.reports.pictures import Picture, text_and_pictures
from helpers.classroom.submissions import escaping
from tests.classroom.courses import markdown

PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg=="
URI = f"data:image/png;base64,{PNG}"
WEBP = URI.replace("png", "webp")


def parts(source, **attached):
    """As grading leaves the cell."""
    cell = markdown(escaping.markdown(source))
    cell["attachments"] = {file: {"image/png": data} for file, data in attached.items()}
    return text_and_pictures(cell)


@pytest.mark.parametrize(
    ("pasted", "address"),
    [
        (f"![image.png]({URI})", URI),
        (f'![]({URI} "A title")', URI),
        (f"![a]({WEBP})", WEBP),
        (f"<IMG alt='a' src='{URI}' width=200 />", URI),
        (f'<img src="{URI[:40]}\n{URI[40:]}">', f"{URI[:40]}\n{URI[40:]}"),
        (f"[image1]: <{URI}>", URI),
        (URI, URI),
    ],
)
@pytest.mark.parametrize("sign", ["", "$"])
def test_the_text_around_a_picture_is_kept(pasted, address, sign):
    found = parts(f"a<1 {sign}5\n{pasted}\nand {sign}6")
    assert found == [f"a<1 {sign}5\n", Picture(address), f"\nand {sign}6"]
    assert found[1].can_be_shown


def test_attachments_are_found_by_name_or_come_last():
    other = Picture("data:image/png;base64,AAAA")
    source = '<img src="attachment:my%20plot"> ![](attachment:gone) text'
    found = parts(source, **{"unplaced": "AAAA", "my plot": PNG})
    assert found == [Picture(URI), " ", Picture(""), " text", other]


def test_a_large_picture_whose_tag_was_never_closed():
    large = f"{URI[:22]}{'A' * 1_000_000}"
    assert parts(f"<img src={large} end") == ["<img src=", Picture(large), " end"]


def test_only_pictures_inside_the_notebook_are_shown():
    assert parts("![a](https://example.org/a.png)") == ["![a](https://example.org/a.png)"]
    assert not parts("![a](data:text/html;base64,AAAA)")[0].can_be_shown
