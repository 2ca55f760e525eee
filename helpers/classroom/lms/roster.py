"""Give each sender a student id that lasts, and add newcomers to the gradebook."""

from collections import Counter

from nbgrader.api import Gradebook, Student

from helpers.classroom.folder import AssignmentFolders
from helpers.classroom.lms.names import first_and_last, full_name, numbered, safe_id
from helpers.classroom.lms.plain import student_name
from helpers.classroom.lms.records import Record, Records, read_records, write_records
from helpers.classroom.lms.system import Sender, Upload


def enrol(
    uploads: list[Upload], gradebook: Gradebook, folders: AssignmentFolders
) -> dict[Sender, str]:
    """Add new senders to the gradebook and the records. Returns each sender's student id."""
    records = read_records(folders.coursedir)
    before = records.get(folders.name, {})
    students = {student.id: student for student in gradebook.students}
    known = _known_ids(uploads, students, records, folders.name)
    wanted = {upload.sender: _wanted_id(upload.sender, students) for upload in uploads}

    # Compared without case, as macOS and Windows compare folder names.
    spelling = {student.casefold(): student for student in students}
    everyone = [*before, *(sender.key for sender in wanted)]
    taken = {(key.partition(":")[0], known[key].casefold()) for key in everyone if key in known}
    namesakes = Counter(name.casefold() for name in wanted.values())

    # A name that needs no change has the first claim to it.
    for sender in sorted(wanted, key=lambda s: (wanted[s] != s.name, s.key, s.name)):
        system, base = sender.system, wanted[sender]
        if sender.key not in known:
            shared = namesakes[base.casefold()] > 1 or (system.name, base.casefold()) in taken
            if (system.ids_in_folder_names and not sender.login) or (
                shared and not system.ids_last
            ):
                base = f"{base}_{sender.id}"
            free = next(n for n in numbered(base) if (system.name, n.casefold()) not in taken)
            known[sender.key] = spelling.get(free.casefold(), free)
            taken.add((system.name, free.casefold()))
        if (student := known[sender.key]) not in students:
            students[student] = Student(id=student)
            gradebook.db.add(students[student])
        _describe(students[student], sender)

    late = {upload.sender for upload in uploads if upload.late}
    after = dict(before)
    for sender in wanted:
        after[sender.key] = Record(student=known[sender.key], late=sender in late, name=sender.name)
    for upload in sorted(uploads, key=lambda upload: upload.age):
        sender, record = upload.sender, after[upload.sender.key]
        if sender.system.gives_own_ids and sender.login:
            record["ids"] = [*filter(None, [sender.login, sender.email])]
        if upload.group:
            record["group"] = upload.group
    # Feedback goes on the last of these: the newest notebook.
    for upload in sorted(uploads, key=lambda u: (u.name.lower().endswith(".ipynb"), u.attachment)):
        if upload.sender.system.has_attachments:
            after[upload.sender.key]["attachment"] = upload.attachment, upload.name
    if after != before:
        write_records(folders, after)
    gradebook.db.commit()
    return {sender: known[sender.key] for sender in wanted}


def _known_ids(
    uploads: list[Upload], students: dict[str, Student], records: dict[str, Records], lesson: str
) -> dict[str, str]:
    """By `Sender.key`, the student ids that were given earlier."""
    systems = {upload.sender.system for upload in uploads}
    with_ids = [student for student in students.values() if student.lms_user_id]
    in_gradebook = (system.name for system in systems if system.ids_in_gradebook)
    known = {f"{name}:{row.lms_user_id}": row.id for name in in_gradebook for row in with_ids}
    lasting = ("plain:", *(f"{system.name}:" for system in systems if system.ids_last))
    for title, past in records.items():
        valid = (key for key in past if title == lesson or key.startswith(lasting))
        known |= {key: past[key]["student"] for key in valid}
    # Earlier versions took a name that they could not read for a plain one. Its folder stays.
    senders = {upload.sender.key for upload in uploads}
    for upload in sorted(uploads, key=lambda upload: upload.age, reverse=True):
        plain_key = f"plain:{student_name(upload.entry.parts, lesson)}"
        former = known.get(upload.former_key) or known.get(plain_key)
        # Of a group, only one can have it.
        if former and not (upload.group and former in (known.get(key) for key in senders)):
            known.setdefault(upload.sender.key, former)
    return known


def _wanted_id(sender: Sender, students: dict[str, Student]) -> str:
    """The sender's login or name as a student id, in the spelling that is already in use."""
    name = sender.login or sender.name
    for student in students.values() if sender.email else ():
        if sender.email.casefold() == (student.email or student.id).casefold():
            return student.id
    # Version 1.0 wrote "_" for a vowel sign, as of Hindi or Thai.
    spellings = name, safe_id(name, vowel_signs=False)
    return next((each for each in spellings if each in students), safe_id(name))


def _describe(student: Student, sender: Sender) -> None:
    """Fill in the student's name, email address and LMS id, unless the instructor has."""
    if full_name(student) in (student.id, sender.id):
        student.first_name, student.last_name = first_and_last(sender.name)
    student.email = student.email or sender.email or None
    if sender.system.ids_in_gradebook and not student.lms_user_id:
        student.lms_user_id = sender.id
