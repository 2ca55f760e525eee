"""The site's parts. test_whole_site.py tries a whole build."""

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from helpers.cli import main
from helpers.course import LESSONS, REVIEW, CourseError
from helpers.learner.predictions import predictions
from helpers.publishing.live.frames import CACHE_VARIABLE
from helpers.publishing.site import cells, notebooks, pages
from helpers.publishing.site.folder import MANIFEST, publish
from helpers.publishing.site.generator import generate
from helpers.publishing.site.manual import copy_manual
from helpers.publishing.site.repository import Repository


@pytest.fixture(autouse=True)
def no_drawing(tmp_path, monkeypatch):
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path / "cache"))
    monkeypatch.setattr(cells, "lab_player", lambda reel, folder: f"<p>{folder}</p>")


def as_html(myst):
    reader = MarkdownIt()
    reader.add_render_rule(
        "fence", lambda _, tokens, i, *rest: tokens[i].content * ("raw" in tokens[i].info)
    )
    return BeautifulSoup(reader.render(myst), "html.parser")


@pytest.mark.parametrize(
    ("address", "spec"),
    [
        ("https://github.com/OWNER/my.course", "gh/OWNER/my.course"),
        ("https://www.GitHub.com/OWNER/course.git/", "gh/OWNER/course"),
        ("https://git.example.org/a/b/c", "git/https%3A%2F%2Fgit.example.org%2Fa%2Fb%2Fc"),
    ],
)
def test_a_repository_gives_its_binder_link(address, spec):
    notebook = "lab/tree/work/02_shape/02_shape.ipynb"
    expected = f"https://mybinder.org/v2/{spec}/HEAD?urlpath={notebook}"
    assert Repository.at(address).binder_link("02_shape") == expected


@pytest.mark.parametrize(
    "address",
    [
        "",
        "OWNER/course",
        "javascript:alert(1)",
        'https://github.com/OWNER/a"><b>',
        "https://github.com/OWNER/a)[b](c",
        "https://name:password@github.com/OWNER/course",
        "https://github.com/OWNER/course/tree/main",
        "https://github.com/OWNER/..",
        "https://github.com/OWNER/course\n",
        "https://example.org/" + "a" * 1000,
    ],
)
def test_a_bad_repository_is_refused_before_anything_is_written(address, tmp_path, capsys):
    assert main(["site", "--to", str(tmp_path / "site"), "--repository", address]) == 2
    assert "https://github.com/OWNER/REPOSITORY" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_users_own_page_or_file_is_not_replaced(tmp_path, capsys):
    (tmp_path / "index.html").write_text("mine")
    for to in (tmp_path, tmp_path / "index.html"):
        assert main(["site", "--to", str(to)]) == 2
        assert "index.html" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_new_build_removes_only_the_last_builds_files(tmp_path):
    built, to = tmp_path / "built", tmp_path / "to"
    for file in (built / "old.html", built / "index.html", to / "notes.txt", tmp_path / "outside"):
        file.parent.mkdir(exist_ok=True)
        file.write_text("first")
    publish(built, to)
    (to / MANIFEST).write_text((to / MANIFEST).read_text() + "../outside\n")
    (built / "old.html").unlink()
    (built / "index.html").write_text("second")
    publish(built, to)
    assert {path.name for path in to.iterdir()} == {MANIFEST, "index.html", "notes.txt"}
    assert (to / "index.html").read_text() == "second" and (tmp_path / "outside").exists()

    (built / "notes.txt").write_text("ours")
    with pytest.raises(CourseError, match="notes.txt"):
        publish(built, to)
    assert (to / "notes.txt").read_text() == "first"


@pytest.mark.parametrize("lesson", LESSONS)
def test_what_answers_a_prediction_waits_for_its_pick(lesson):
    released = notebooks.released_cells(lesson)
    for cell in filter(notebooks.is_run_ahead, released):
        cell["outputs"] = [{"name": "stdout", "text": f"output of {cell['id']}"}]
    page = as_html(pages.lesson_page(lesson, released, None))
    ids = [cell["id"] for cell in released]
    for prediction in predictions(released):
        asking = page.select_one(f"[data-prediction={prediction.name}]")
        assert [button["value"] for button in asking("button")] == list(prediction.choices)
        assert not asking.find_parent(hidden=True)
        waiting = page.select_one(f"[data-after-pick={prediction.name}][hidden]")
        assert waiting.details.strong.text.startswith(prediction.right_letter)
        assert not waiting.select("h2, h3")
        for output in released[ids.index(prediction.pick_cell_id) + 1]["outputs"]:
            assert output["text"] in waiting.text
    assert len(page.select(".live-question")) == pages.QUESTIONS_PER_LESSON
    assert "mybinder.org" not in str(page)


def test_a_lesson_runs_without_the_learners_cells():
    run = {cell["id"]: cell for cell in notebooks.run_lessons(["00_start"])["00_start"]}
    assert run["refresher_integers"]["outputs"][0]["text"] == "[0.5 1.  1.5] [0 1 1]\n"
    for cell_id in ("rescale_check", "try_hint", "my_progress", "pick_yardstick"):
        assert run[cell_id]["outputs"] == []


def test_the_first_page_the_review_and_the_manual_build_with_no_dead_link(tmp_path, capsys):
    source = tmp_path / "source"
    texts = {lesson: f"# {lesson}" for lesson in LESSONS}
    texts |= {"index": pages.first_page(copy_manual(source), None), REVIEW: pages.review_page(None)}
    for name, text in texts.items():
        (source / f"{name}.md").write_text(text, "utf-8")
    generate(source, tmp_path / "built")
    assert capsys.readouterr().err == ""
    first = (tmp_path / "built/index.html").read_text("utf-8")
    assert "<math" in first and "labs/flip" in first and "Kristen Gorman" in first
    assert (tmp_path / "built/manual/instructor/homework.html").is_file()
    assert not (tmp_path / "built/manual/contributor").exists()
