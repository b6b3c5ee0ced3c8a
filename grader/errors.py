"""The failures that a user is told about in one message, without a traceback."""


class GraderError(Exception):
    """Something that the user can put right; the message says what."""


class RubricError(GraderError):
    """A fault in a rubric or its reference solution, and so never a student's."""
