"""Leads in written answers: long runs of the same words, in the same order."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from helpers.classroom.reports.report import Lead
from helpers.classroom.submissions import stray_text

RUN = 4
# Short right answers look alike, so a match needs this many words, and this share of the shorter.
FEWEST_WORDS, LEAST_SHARE = 20, 0.7
# A run that more answers share is a turn of phrase. Passing it over keeps the search linear.
MOST_HOLDERS = 10
LONGEST_QUOTE = 300

LIKE_MODEL = "Written answer like the model answer"
LIKE_CLASSMATE = "Written answer like a classmate's"

Words = tuple[str, ...]


def matching_texts(name: str, asked: str, model: str, answers: dict[str, str]) -> Iterator[Lead]:
    """Leads among a question's answers, by student. Words from the question do not count."""
    given, model_words = {*_runs(stray_text.words(asked))}, stray_text.words(model)
    model_runs, writers = {*_runs(model_words)} - given, defaultdict[Words, list[str]](list)
    for student, text in answers.items():
        words = stray_text.words(text)
        if shared := _match(words, model_words, model_runs):
            evidence = f"{name}: {shared} of its {len(words)} words follow the model answer."
            yield Lead(LIKE_MODEL, (student,), f"{evidence}\n{_quote(text)}")
        elif len(words) >= FEWEST_WORDS:
            writers[words].append(student)

    texts, holders = list(writers), defaultdict[Words, list[int]](list)
    for number, words in enumerate(texts):
        for run in {*_runs(words)} - given:
            holders[run].append(number)
    for number, words in enumerate(texts):
        own, students = {*_runs(words)} - given, writers[words]
        if len(students) > 1 and _match(words, words, own):
            evidence = f"{name}: the same {len(words)} words.\n{_quote(answers[students[0]])}"
            yield Lead(LIKE_CLASSMATE, tuple(students), evidence)
        rare = {run for run in own if len(holders[run]) <= MOST_HOLDERS}
        earlier = Counter(n for run in sorted(rare) for n in holders[run] if n < number)
        for other, _ in earlier.most_common(1):
            if shared := _match(texts[other], words, rare):
                pair = (writers[texts[other]][0], students[0])
                quotes = "\n".join(f"{student}: {_quote(answers[student])}" for student in pair)
                yield Lead(LIKE_CLASSMATE, pair, f"{name}: {shared} words in common.\n{quotes}")


def _runs(words: Words) -> list[Words]:
    return [words[start : start + RUN] for start in range(len(words) - RUN + 1)]


def _match(words: Words, other: Words, runs_of_other: set[Words]) -> int:
    """How many of `words` lie in those runs, or 0 if too few for a lead."""
    starts = (start for start, run in enumerate(_runs(words)) if run in runs_of_other)
    shared = {start + step for start in starts for step in range(RUN)}
    # A character of a script without spaces counts as half a word.
    halves = len(re.findall(f"[{stray_text.UNSPACED}]", "".join(words[at] for at in shared)))
    needed = max(FEWEST_WORDS + halves / 2, LEAST_SHARE * min(len(words), len(other)))
    return len(shared) if len(shared) >= needed else 0


def _quote(text: str) -> str:
    line = " ".join(text.split())
    return f"“{line[:LONGEST_QUOTE]}{' …' * (len(line) > LONGEST_QUOTE)}”"
