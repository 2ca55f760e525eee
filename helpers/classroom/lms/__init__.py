"""Downloads from a learning management system (LMS), and grades back into it.

Each system has a module behind `system.System`: canvas, moodle, blackboard, brightspace,
gradescope and plain.
Work comes in through `intake`: download, senders, roster, unpack, store.
Grades go out through `export`: scores, stale, sheet, columns, filling.
Feedback goes out through `handback`, and `class_list` says who is enrolled.
All use names, and records, which remembers who was who.
"""
