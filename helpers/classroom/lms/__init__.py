"""Downloads from a learning management system (LMS), and grades back into it.

canvas, moodle, blackboard, brightspace and plain each hold all that we know of one system, behind `system.System`.
Work comes in through `intake`: download, senders, roster, unpack, store.
Grades go out through `export`: scores, stale, sheet, columns, filling.
Feedback goes out through `handback`, and `class_list` says who is enrolled.
All use names, and records, which remembers who was who.
"""
