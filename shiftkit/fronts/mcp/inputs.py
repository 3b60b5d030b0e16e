"""A tool's arguments: their schema, and their check. The pydantic adapter."""

import inspect
from collections.abc import Mapping
from typing import Any

from pydantic import ConfigDict, ValidationError, create_model

from shiftkit.base.errors import BadInput
from shiftkit.base.messages import joined, msg
from shiftkit.base.text import did_you_mean
from shiftkit.fronts import results
from shiftkit.fronts.mcp.tools import Tool
from shiftkit.shift.notes import NoteArguments
from shiftkit.workspace.feature import Shown

# The tools' words for the library's parameters.
_CALLED = {"fact_id": "id", "handoff_id": "id", "record_id": "id", "words": "query"}
# `Project` imports the types that it names only for the type checker.
_TYPES = vars(results) | {"NoteArguments": NoteArguments, "Shown": Shown}


class Inputs:
    """With the types and defaults of the tool's method, then `project` and `agent`. Its `notes` are spelled out."""

    def __init__(self, tool: Tool) -> None:
        parameters = inspect.signature(tool.method, locals=_TYPES, eval_str=True).parameters
        self._parameters = {_CALLED.get(name, name): name for name in parameters}
        fields: dict[str, Any] = {}
        for argument in tool.arguments.split():
            each = parameters[self._parameters[name := argument.removesuffix("!")]]
            if each.kind is each.VAR_KEYWORD:
                fields |= {key: (kind, None) for key, kind in NoteArguments.__annotations__.items()}
            else:
                is_required = each.default is each.empty or name != argument
                fields[name] = (each.annotation, ... if is_required else each.default)
        fields |= {"project": (str, ""), "agent": (str, "")}
        # A misspelt key is refused: ignoring it would lose what the agent meant to save.
        self._model = create_model(tool.name, __config__=ConfigDict(extra="forbid"), **fields)
        full = self._model.model_json_schema()
        self._properties = {name: _lean(each) for name, each in full["properties"].items()}
        self.schema: dict[str, Any] = {"type": "object", "properties": self._properties}
        self.schema |= {"required": full["required"]} if "required" in full else {}

    def check(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Null or an empty text stands for an argument left out, and one value for a list of one."""
        given = {
            name: [value] if "items" in self._properties.get(name, ()) and not isinstance(value, list) else value
            for name, value in arguments.items()
            if value is not None
        }
        try:
            checked = self._model.model_validate(given)
        except ValidationError as invalid:
            # Pydantic's own text is long, and repeats the values.
            raise BadInput(joined(msg("; "), map(self._explain, invalid.errors()[:3])), code="usage") from None
        required = self.schema.get("required", ())
        passed = (name for name in given if given[name] != "" or name in required)
        return {self._parameters.get(name, name): getattr(checked, name) for name in passed}

    def _explain(self, error: Mapping[str, Any]) -> str:
        name, known = str(error["loc"][0])[:40], list(self._properties)
        if error["type"] == "extra_forbidden":
            hint = did_you_mean(name, known) or msg("; there are: {names}", names=", ".join(known))
            return msg("no argument `{name}`{hint}", name=name, hint=hint)
        return f"`{name}`: {error['msg'].lower()}"


def _lean(schema: dict[str, Any]) -> dict[str, Any]:
    """Without what tells a model nothing: titles, `or null`, and any default but `true`."""
    kind = next(each for each in schema.get("anyOf", [schema]) if each["type"] != "null")
    lean = {key: kind[key] for key in ("type", "items", "enum") if key in kind}
    return lean | ({"default": schema["default"]} if schema.get("default") is True else {})
