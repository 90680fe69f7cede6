"""A game from the user's own Python file."""

import sys
from pathlib import Path
from traceback import walk_tb
from types import ModuleType

from grice import Game
from grice.cli.messages import describe
from grice.errors import GriceError, listed
from grice.sheets.reading import read_bytes

_MODULE = "__model__"  # not "__main__", so that the file's own script part does not run


def read_script(path: Path) -> Game:
    """Run the file, which may import its neighbours, and take its `game`."""
    path = path.expanduser()
    source = read_bytes(path)
    module = sys.modules[_MODULE] = ModuleType(_MODULE)
    module.__file__ = str(path.resolve())
    folder = Path(module.__file__).parent
    sys.path.append(str(folder))  # last, so that a neighbour called random.py hides nothing
    try:
        exec(compile(source, module.__file__, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise GriceError(f"{_place(error, path, folder)}: {describe(error)}") from error
    game = vars(module).get("game")
    if isinstance(game, Game):
        return game
    problem = "defines no 'game'" if game is None else f"has a {type(game).__name__} as its 'game'"
    others = [name for name, value in vars(module).items() if isinstance(value, Game)]
    made = "model()" if callable(vars(module).get("model")) else "Game(states, meanings)"
    hint = others[0] if others else made
    found = f" It has the games {listed(others)}." if len(others) > 1 else ""
    raise GriceError(f"{path} {problem}.{found} Add an unindented line such as: game = {hint}")


def _place(error: BaseException, path: Path, folder: Path) -> str:
    """The last line of the user's own files that was reached."""
    lines = [(frame.f_code.co_filename, line) for frame, line in walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        lines.append((error.filename, error.lineno))
    for name, line in reversed(lines):
        if Path(name).parent == folder:
            return f"{path.with_name(Path(name).name)}, line {line}"
    return str(path)
