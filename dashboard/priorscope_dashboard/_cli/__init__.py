"""The `priorscope` command: a thin layer over the public interface."""

import argparse
import io
import sys
import textwrap

import priorscope
from priorscope import PriorscopeError, __version__
from priorscope._blas import single_threaded_blas
from priorscope._consoles import SPELLING_OUT
from priorscope_dashboard._cli import compare, compile, fit, reproduce, serve

_BAD_INPUT = 2
_INTERRUPTED = 130
_EXAMPLES = """\
priorscope serve
priorscope fit mine.csv --target price --effects
priorscope fit --help"""


def _with_examples(description: str, examples: str) -> str:
    return f"{description}\n\nfor example:\n{textwrap.indent(examples, '  ')}"


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="priorscope",
        description=_with_examples(
            "See what a prior does to a Bayesian neural network.", _EXAMPLES
        ),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"priorscope {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    modules = {
        "serve": serve,
        "fit": fit,
        "compare": compare,
        "reproduce": reproduce,
        "compile": compile,
    }
    for name, module in modules.items():
        # Abbreviations would break as soon as a later flag shared their prefix.
        command = commands.add_parser(
            name,
            help=module.__doc__,
            usage=f"priorscope {name} {module.USAGE}",
            description=_with_examples(module.__doc__ or "", module.EXAMPLES),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        module.add_arguments(command)
        command.set_defaults(action=module.run)
    return parser


def main(argv: list[str] | None = None) -> int:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=SPELLING_OUT)
    try:
        arguments = _parser().parse_args(argv)
        for plugin in getattr(arguments, "plugin", ()):
            priorscope.load_plugin(plugin)
        # The chains already fill the cores, and BLAS's own threads would spin against them.
        with single_threaded_blas():
            return int(arguments.action(arguments) or 0)
    except PriorscopeError as error:
        print(f"priorscope: {error}", file=sys.stderr)
        return _BAD_INPUT
    except KeyboardInterrupt:
        return _INTERRUPTED
