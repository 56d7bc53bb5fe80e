"""The OpenAPI description. Its schemas come from the types that the service reads and returns."""

from importlib.metadata import version
from typing import Any

import msgspec

from earmark.scoring.results import Assessment
from earmark.service.access import KEY_HEADER, Access
from earmark.service.limits import Limits
from earmark.service.options import Options

Schema = dict[str, Any]

_KEYS = {
    "bearer": {"type": "http", "scheme": "bearer"},
    "header": {"type": "apiKey", "in": "header", "name": KEY_HEADER},
}


def description(limits: Limits, access: Access, assessors: list[str]) -> Schema:
    (assessment,), schemas = msgspec.json.schema_components([Assessment], ref_template="#/components/schemas/{name}")
    error = _object({"status": {"const": "error"}, "message": {"type": "string"}}, "status", "message")
    refusals = {
        "400": "The form is malformed",
        **({"401": "The API key is missing or wrong"} if access.key else {}),
        "408": "The upload stalled",
        "413": f"Over {limits.megabytes} MB, {limits.seconds} s or {limits.characters} characters",
        "415": "Not multipart/form-data",
        "422": "A field is missing or unusable",
        "429": "The queue is full",
        "503": "There is no text, and the recogniser cannot be loaded",
    }
    score = {
        "summary": "Score a recording, against its text or the words that are recognised",
        "operationId": "score",
        "security": [{name: []} for name in _KEYS] if access.key else [],
        "requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _form(limits, assessors)}}},
        "responses": {"200": _response("Its status is ok, no-speech or mismatch", assessment)}
        | {status: _response(cause, error) for status, cause in refusals.items()},
    }
    healthy = _response("The model is loaded", _object({"status": {"const": "ok"}}, "status"))
    return {
        "openapi": "3.1.0",
        "info": {"title": "earmark", "version": version("earmark")},
        "paths": {
            "/v1/score": {"post": score},
            "/healthz": {"get": {"summary": "Is it ready?", "operationId": "health", "responses": {"200": healthy}}},
        },
        "components": {"schemas": schemas, "securitySchemes": _KEYS if access.key else {}},
    }


def _form(limits: Limits, assessors: list[str]) -> Schema:
    fields: Schema = {
        "audio": {"type": "string", "format": "binary", "description": "WAV, FLAC, MP3, Ogg, m4a or webm"}
    }
    for name, option in msgspec.json.schema_components([Options])[1]["Options"]["properties"].items():
        not_null = {key: value for key, value in option.items() if key != "anyOf" and value is not None}
        fields[name] = {"type": "string"} | not_null  # a form has no null: what is not given is left out
    fields["text"]["maxLength"], fields["assessor"]["enum"] = limits.characters, assessors
    return _object(fields, "audio") | {"additionalProperties": False}


def _object(properties: Schema, *required: str) -> Schema:
    return {"type": "object", "properties": properties, "required": required}


def _response(meaning: str, schema: Schema) -> Schema:
    return {"description": meaning, "content": {"application/json": {"schema": schema}}}
