"""The one exception that tfsumm raises on purpose."""


class UserError(ValueError):
    """Something that the user can put right. The message is one line: the cause, then the fix."""
