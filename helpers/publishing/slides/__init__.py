"""Lectures as reveal.js decks, each one file that works offline.

`text` reads a lecture's Markdown, `slide` carries out its directives, and `decks` writes the files.
"""
