"""The feedback pages colour code as Pygments does."""

from pygments.lexers import PythonLexer
from pygments.token import Name, Punctuation, Text, Whitespace

from helpers.classroom.reports.highlighting import QuickLexer, python
from tests.answers import read_answers


def colours(lexer, source):
    plain = (Name, Punctuation, Text, Whitespace)
    return [(sign, None if kind in plain else kind) for kind, text in lexer.get_tokens(source) for sign in text]


def test_every_stored_answer_gets_the_colours_of_the_stock_lexer():
    for answer in read_answers():
        assert colours(QuickLexer(), answer["source"]) == colours(PythonLexer(), answer["source"])


def test_code_stays_text():
    assert "<script" not in python("x = a <script> b  # </pre><script>")
