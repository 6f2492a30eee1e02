"""IPython's shell, set to show what Jupyter's would and to leave the machine as it finds it."""

import ast
import builtins
import inspect
import os
import random
import re
import shutil
import subprocess
import sys
import warnings
from functools import partial
from types import CodeType, ModuleType
from typing import Any

# Importing this, as scikit-learn does, draws a number that would pass for the lab's own draw.
import rich.style  # noqa: F401
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import ExecutionResult, InteractiveShell
from IPython.core.profiledir import ProfileDir
from IPython.display import display
from traitlets.config import Config

from . import backend
from .capture import Capture
from .display import charts
from .display.figures import close_figures, open_figures
from .display.objects import Formatter, is_open_figure
from .statements import Statement, Transformer, split

_INSTALLERS = ("pip", "conda", "mamba", "micromamba", "uv")
# One command of a shell's line, if it installs or removes packages.
_INSTALLING = re.compile(
    rf"""(^|&&|;|\|\|)[ \t]*(sudo\s+)?(("[^"]*"|\S+)\s+-m\s+|\S*[/\\])?
    ({"|".join(_INSTALLERS)}|apt|apt-get|brew)[\d.]*\s+(pip\s+|-\S+\s+)*
    (install|uninstall|add|remove|update|upgrade|sync)\b("[^"]*"|'[^']*'|\\\n|(?!&&|;).)*""",
    re.VERBOSE | re.MULTILINE,
)


class _Publisher(DisplayPublisher):
    def publish(self, data: Any, metadata: Any = None, *_: Any, **options: Any) -> None:
        name = (options.get("transient") or {}).get("display_id")
        self.shell.capture.display(data, metadata or {}, name, options.get("update", False))

    def clear_output(self, wait: bool = False) -> None:
        self.shell.capture.clear(wait)


class _Hook(DisplayHook):
    def quiet(self) -> bool:
        return False  # A statement knows whether it is shown.

    def write_output_prompt(self) -> None:
        pass

    def compute_format_data(self, result: Any) -> Any:
        # An open figure is taken when its step ends, in order with the others.
        return ({}, {}) if is_open_figure(result) else super().compute_format_data(result)

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.shell.display_pub.publish(format_dict, md_dict)

    def log_output(self, format_dict: Any) -> None:
        pass

    def finish_displayhook(self) -> None:
        self._is_active = False


class Kernel(InteractiveShell):
    capture: Capture
    _swallowed: BaseException | None = None

    @classmethod
    def start(cls, main: ModuleType) -> "Kernel":
        kernel: Kernel = cls.instance(
            user_module=main,
            profile_dir=ProfileDir(),
            config=Config(HistoryManager={"enabled": False, "hist_file": ":memory:"}),
            display_pub_class=_Publisher,
            displayhook_class=_Hook,
            input_transformer_manager=Transformer(),
            display_page=True,
            colors="nocolor",
        )
        kernel.db = {}
        for name in ("open", "exit", "quit"):  # Python's own will do.
            del kernel.user_ns[name]
        for name in _INSTALLERS:
            kernel.register_magic_function(partial(kernel._installer, name), "line", name)
        kernel.register_magic_function(lambda line: None, "line", "autosave")  # Jupyter's own.
        # For an installer that is started in any other way.
        os.environ.update(PIP_DRY_RUN="1", CONDA_DRY_RUN="1")
        vars(builtins)["get_ipython"] = kernel.get_ipython
        sys.displayhook = kernel.displayhook
        return kernel

    def begin_cell(self, text: str) -> None:
        self.display_formatter.unseeded = self.display_formatter.unseeded or random.getstate()
        self.history_manager.store_inputs(self.execution_count, text)
        self.execution_count += 1

    def compile_statement(self, statement: Statement) -> CodeType:
        tree: ast.mod = ast.Module([statement.tree], [])
        mode = "exec"
        if statement.shown and isinstance(statement.tree, ast.Expr):
            tree, mode = ast.Expression(statement.tree.value), "eval"
        with self.compile.extra_flags(ast.PyCF_ALLOW_TOP_LEVEL_AWAIT):
            code: CodeType = self.compile(tree, statement.file, mode)
        return code

    def run_statement(self, statement: Statement, code: CodeType) -> None:
        charts.keep_plotly_inline()
        value = eval(code, self.user_ns)
        if code.co_flags & inspect.CO_COROUTINE:
            value = self.loop_runner(value)
        if statement.shown:
            sys.displayhook(value)
        if fault := self._swallowed:
            self._swallowed = None
            raise fault

    def run_cell(self, raw_cell: str, *_: Any, **__: Any) -> ExecutionResult:
        """For `%%capture`, which takes figures and warnings too. IPython's would hide an error."""
        listeners, backend.listeners[:] = backend.listeners[:], [_display_figures]
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: print(message, file=sys.stderr)
                for statement in split(raw_cell, "<magic>", self.transform_cell):
                    self.run_statement(statement, self.compile_statement(statement))
                _display_figures()
                filters = list(warnings.filters)
            warnings.filters = filters
        finally:
            backend.listeners[:] = listeners
        return ExecutionResult(None)

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        if magic_name in ("bash", "sh", "sx", "system", "!", "script"):
            cell = _without_installs(cell)
        return super().run_cell_magic(magic_name, line, cell)

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        """IPython prints the errors of `%run` and of `_repr_html_`, and goes on. We must not."""
        self._swallowed = self._swallowed or (exc_tuple or sys.exc_info())[1]

    def system(self, cmd: str) -> None:
        """`!command`. IPython's own gives it a terminal, where it may wait for a key."""
        with subprocess.Popen(
            _without_installs(self.var_expand(cmd, depth=1)),
            shell=True,
            executable=None if os.name == "nt" else shutil.which("bash"),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as process:
            assert process.stdout
            sys.stdout.writelines(line.decode(errors="replace") for line in process.stdout)
        self.push({"_exit_code": process.returncode}, interactive=False)

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        return super().getoutput(_without_installs(cmd), split, depth + 1)

    def _installer(self, name: str, line: str) -> None:
        self.system(f'"{sys.executable}" -m pip {line}' if name == "pip" else f"{name} {line}")

    def enable_matplotlib(self, gui: Any = None) -> tuple[str, str]:
        return "inline", "inline"  # Whichever is asked for, figures go on the page.

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def init_ipython_dir(self, ipython_dir: Any) -> None:
        pass  # The author's own profile is not on other machines.

    def init_virtualenv(self) -> None:
        pass  # A lab has labsheet's environment, whatever $VIRTUAL_ENV says.

    def init_display_formatter(self) -> None:
        self.display_formatter = Formatter(parent=self)
        self.configurables.append(self.display_formatter)


def _display_figures() -> None:
    display(*open_figures())
    close_figures()


def _without_installs(command: str) -> str:
    return _INSTALLING.sub(r"\1 cd . ", command)  # Which does nothing, in every shell.
