"""Read a quiz back as an LMS would, with none of the code that wrote it."""

import base64
import re
from dataclasses import dataclass, field
from xml.etree import ElementTree
from zipfile import ZipFile

from bs4 import BeautifulSoup
from pypdf import PdfReader


@dataclass
class Imported:
    text: BeautifulSoup
    reason: str
    points: float
    figure: bytes = b""
    # Each choice as (text, is right, feedback), and each number as (low, high, is right).
    choices: list = field(default_factory=list)
    numbers: list = field(default_factory=list)
    wrong_numbers: str = ""


def html(source):
    return BeautifulSoup(source or "", "html.parser")


def words(source):
    return " ".join(html(source).get_text().split())


def pages(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def read_moodle(path):
    """The quiz's name, and each category's questions."""
    groups = {}
    for node in ElementTree.parse(path).getroot():
        if node.get("type") == "category":
            parts = re.split(r"(?<!/)/(?!/)", node.findtext("category/text"))
            context, top, name, group = (words(part.replace("//", "/")) for part in parts)
            assert (context, top) == ("$course$", "top")
            continue
        reason = node.findtext("generalfeedback/text") or node.findtext("graderinfo/text")
        text, points = html(node.findtext("questiontext/text")), node.findtext("defaultgrade")
        question = Imported(text, words(reason), float(points))
        if text.img:
            file_name = text.img["src"].removeprefix("@@PLUGINFILE@@/")
            encoded = node.findtext(f"questiontext/file[@name='{file_name}']")
            question.figure = base64.b64decode(encoded)
        for answer in node.iter("answer"):
            is_right, feedback = answer.get("fraction") == "100", answer.findtext("feedback/text")
            if node.get("type") == "multichoice":
                question.choices.append((words(answer.findtext("text")), is_right, words(feedback)))
            else:
                value, margin = float(answer.findtext("text")), float(answer.findtext("tolerance"))
                question.numbers.append((value - margin, value + margin, is_right))
                question.wrong_numbers += words(feedback)
        groups.setdefault(group, []).append(question)
    return name, groups


def read_canvas(path):
    """The quiz's name, and each group's questions."""
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = ElementTree.fromstring(members.pop("imsmanifest.xml"))
    assert {file.get("href") for file in manifest.iterfind(".//{*}file")} == members.keys()
    quiz_file = manifest.find(".//{*}resource[@type='imsqti_xmlv1p2']/{*}file").get("href")
    quiz = ElementTree.fromstring(members[quiz_file]).find("{*}assessment")
    settings = ElementTree.fromstring(members[f"{quiz.get('ident')}/assessment_meta.xml"])
    assert settings.findtext("{*}title") == quiz.get("title")
    ids = [item.get("ident") for item in quiz.iterfind(".//{*}item")]
    assert len(ids) == len(set(ids))
    groups = {}
    for section in quiz.iterfind("{*}section/{*}section"):
        assert section.findtext(".//{*}selection_number") == "1"
        points = float(section.findtext(".//{*}points_per_item"))
        items = section.iterfind("{*}item")
        groups[section.get("title")] = [_canvas_item(item, points, members) for item in items]
    return quiz.get("title"), groups


def _canvas_item(item, points, members):
    def shown(condition):
        link = condition.find("{*}displayfeedback").get("linkrefid")
        return words(item.findtext(f"{{*}}itemfeedback[@ident='{link}']//{{*}}mattext"))

    conditions = item.findall(".//{*}respcondition")
    general, *incorrect = (one for one in conditions if one.find(".//{*}other") is not None)
    text = html(item.findtext("{*}presentation/{*}material/{*}mattext"))
    question = Imported(text, shown(general), points, wrong_numbers="".join(map(shown, incorrect)))
    if text.img:
        question.figure = members[text.img["src"].removeprefix("$IMS-CC-FILEBASE$/")]
    for label in item.iterfind(".//{*}render_choice/{*}response_label"):
        own = [one for one in conditions if one.findtext(".//{*}varequal") == label.get("ident")]
        is_right = any(one.findtext("{*}setvar") == "100" for one in own)
        question.choices.append((words(label.findtext(".//{*}mattext")), is_right, shown(own[0])))
    # Canvas gives full marks for every range that an item names, whatever its score.
    for bounds in item.iterfind(".//{*}and"):
        low, high = (float(bounds.findtext(f"{{*}}var{side}")) for side in ("gte", "lte"))
        question.numbers.append((low, high, True))
    return question
