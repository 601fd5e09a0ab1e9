"""What abduce raises."""

import re
from collections.abc import Sequence

# The library's messages name the command line's options, where Python has arguments.
_OPTION = re.compile(
    r"(?<![^\s>])--(all|background|bias|cases|do|effort|examples|format|keep|memory-limit|method|"
    r"min-information|min-probability|mode|models|noise|observe|prior|proof|relevant|samples|"
    r"time-limit|truth)(?![\w-])|(?<=with )-([He])\b"
)
_COMMAND = re.compile(r"`abduce (explain|query|compete|next|info|appraise|learn|revise|study)`")
_RENAMED = {
    "H": "hypotheses",
    "e": "evidence",
    "all": "show_all",
    "observe": "observed",
    "proof": "proofs_of",
}


def _argument(option: re.Match[str]) -> str:
    name = option[1] or option[2]
    return f"`{_RENAMED.get(name, name.replace('-', '_'))}`"


def in_python_terms(message: str) -> str:
    """The library's message, naming arguments and functions in place of options and commands."""
    return _COMMAND.sub(r"`\1()`", _OPTION.sub(_argument, message))


class Error(Exception):
    """The base of abduce's exceptions. It reads `file:line:column: what is wrong`.

    `file`, `line` and `column` are None where they are unknown. `names` holds the variables,
    states, findings or predicates that the message is about.
    """

    def __init__(
        self,
        message: str,
        file: str | None = None,
        line: int | None = None,
        column: int | None = None,
        names: Sequence[str] = (),
    ) -> None:
        # Any further lines quote the user's file.
        first, *excerpt = message.split("\n")
        super().__init__("\n".join([in_python_terms(first), *excerpt]))
        self.file = file
        self.line = line
        self.column = column
        self.names = list(names)


class InputError(Error, ValueError):
    """A file, name or question that has no answer."""


class ImpossibleEvidence(InputError):
    """Findings that cannot all hold. `names` is a minimal set of them."""


class UsageError(Error, ValueError):
    """An argument with a value that it cannot take."""


class LimitError(Error):
    """A limit on time, memory or size was reached with nothing to show."""


class CaseWarning(UserWarning):
    """Something to know about a table's answer, such as that some rows have an error."""
