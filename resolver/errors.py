"""The errors that are shown to people as one sentence, without a traceback."""


class AnaphoraError(Exception):
    """Something the user can put right; the message gives the cause and the remedy."""


class InputError(AnaphoraError):
    """A file or text that is broken or past a limit."""


class ModelError(AnaphoraError):
    """A model, parser or encoder that cannot be found or loaded."""
