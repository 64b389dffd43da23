"""Builds the command tree, and turns any outcome into a message and an exit status."""

import errno
import os
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import wraps
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperOption

from tfidf_cli import __version__
from tfidf_cli.cli.output import ERROR, say, use_utf8
from tfidf_cli.errors import TfidfError, UsageError, on_command_line

# Each command's group in the help. Its code is the module of that name in `commands`.
COMMANDS = {
    **dict.fromkeys(["index", "remove", "info", "records"], "Build"),
    **dict.fromkeys(["search", "show", "similar", "mcp"], "Search"),
    **dict.fromkeys(["explain", "keywords", "eval", "export", "tokenize"], "Study"),
}


class _StrictCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuse a second value for an option that takes one, which would silently win."""
        if not ctx.resilient_parsing:
            _, _, given = self.make_parser(ctx).parse_args(list(args))
            for option, times in Counter(given).items():
                if times > 1 and isinstance(option, TyperOption) and _takes_one_value(option):
                    flags = " or ".join(option.opts + option.secondary_opts)
                    raise UsageError(f"{flags} is given {times} times.", "Give it once.")
        return super().parse_args(ctx, args)


def _takes_one_value(option: TyperOption) -> bool:
    return not option.multiple and (not option.is_flag or bool(option.secondary_opts))


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"tfidf {__version__}")
        raise typer.Exit


def _root(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Search Vietnamese text, and see what each term adds to each score.

    Example: tfidf index ./docs && tfidf search "quên mật khẩu"
    """
    if context.invoked_subcommand is None:
        typer.echo(context.get_help())


def build(names: Sequence[str] = tuple(COMMANDS)) -> typer.Typer:
    app = typer.Typer(
        context_settings={"help_option_names": ["-h", "--help"]},
        add_completion=len(names) > 1,
        pretty_exceptions_enable=False,
        rich_markup_mode="rich",
    )
    app.callback(invoke_without_command=True)(_root)
    for name in names:
        group, command = COMMANDS[name], import_module(f"{__package__}.commands.{name}").command
        app.command(name, cls=_StrictCommand, rich_help_panel=group)(_quiet_on_closed_pipe(command))
    return app


def run(arguments: Sequence[str]) -> int:
    use_utf8()
    # typer inspects every command that it is given, so give it only the one that is called.
    name = arguments[0] if arguments and arguments[0] in COMMANDS else None
    app = build([name] if name else list(COMMANDS))
    try:
        return int(app(list(arguments), prog_name="tfidf", standalone_mode=False) or 0)
    except TfidfError as error:
        message = error.message(on_command_line)
    except typer.TyperException as error:
        message = _usage_message(error.format_message(), name, arguments)
    except OSError as error:
        message = _system_message(error)
    except MemoryError:
        message = "There is not enough memory. Close other programs, and try again."
    say(message, label="Error")
    return ERROR


def _quiet_on_closed_pipe(command: Callable[..., int | None]) -> Callable[..., int | None]:
    @wraps(command)
    def guarded(**options: object) -> int | None:
        try:
            status = command(**options)
            sys.stdout.flush()
        except OSError as error:
            is_windows_pipe = os.name == "nt" and error.errno == errno.EINVAL and not error.filename
            if not (isinstance(error, BrokenPipeError) or is_windows_pipe):
                raise
            _drop_output()
            return 0
        return status

    return guarded


def _drop_output() -> None:
    """Send standard output nowhere, or Python would flush it again at exit and complain."""
    with suppress(OSError, ValueError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _usage_message(cause: str, name: str | None, arguments: Sequence[str]) -> str:
    message = f"{cause.rstrip('.')}{'' if cause.endswith(('?', '?)')) else '.'}"
    dashed = [word for word in arguments if len(word) > 2 and word[0] == "-" and word[1].isalnum()]
    if name is None and arguments[0].startswith("--") and COMMANDS.keys() & arguments:
        message += " Options go after the command."
    elif name == "search" and "--page" in arguments:
        message = "There is no --page. For the second ten hits, give --offset 10."
    elif "-json" in dashed:
        message += " Did you mean --json?"
    elif name in ("search", "show", "explain") and dashed:
        message += (
            f" To exclude a word, put it inside the quoted query or after --, as in:"
            f' tfidf {name} "mật khẩu {dashed[0]}".'
        )
    return f"{message} See 'tfidf {name + ' ' if name else ''}--help'."


def _system_message(error: OSError) -> str:
    where = f" ({error.filename})" if error.filename else ""
    step = "Fix that and try again."
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        _drop_output()
        step = "Free some space and try again."
    elif error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
        step = "Check its permissions, or use another --index."
    elif error.errno == errno.EMFILE:
        step = "Raise the limit with 'ulimit -n', and try again."
    return f"{error.strerror or error}{where}. {step}"
