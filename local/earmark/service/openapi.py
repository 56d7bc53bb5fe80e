"""The OpenAPI description. The result's schema comes from the type that is returned."""

from importlib.metadata import version
from typing import Any

import msgspec

from earmark.corpus.accents import ACCENTS
from earmark.scoring.results import Assessment
from earmark.scoring.verdicts import STRICTNESSES
from earmark.service.limits import Limits


def description(limits: Limits) -> dict[str, Any]:
    (assessment,), schemas = msgspec.json.schema_components([Assessment], ref_template="#/components/schemas/{name}")
    error = _object({"status": {"const": "error"}, "message": {"type": "string"}}, "status", "message")
    fields = {
        "audio": {"type": "string", "format": "binary", "description": "WAV, FLAC, MP3, Ogg, m4a or webm"},
        "text": {"type": "string", "maxLength": limits.characters, "description": "What the speaker was asked to read"},
        "phones": {"type": "string", "description": "Fixes the pronunciation: AY1 | TH IH1 NG K"},
        "assessor": {"type": "string", "description": "Mark as this assessor would, not as the panel"},
        "strictness": {
            "type": "string",
            "enum": STRICTNESSES,
            "default": "normal",
            "description": "How readily to flag",
        },
        "accent": {"type": "string", "enum": ACCENTS, "default": "any", "description": "The accents to accept"},
        "force": {"type": "boolean", "description": "Score a recording that has no speech or is not of the text"},
    }
    refusals = {
        "400": "The form is malformed",
        "408": "The upload stalled",
        "413": f"Over {limits.megabytes} MB, {limits.seconds} s or {limits.characters} characters",
        "415": "Not multipart/form-data",
        "422": "A field is missing or unusable",
        "429": "The queue is full",
    }
    form = {"schema": _object(fields, "audio", "text") | {"additionalProperties": False}}
    score = {
        "summary": "Score a recording of a text",
        "operationId": "score",
        "requestBody": {"required": True, "content": {"multipart/form-data": form}},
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
        "components": {"schemas": schemas},
    }


def _object(properties: dict[str, Any], *required: str) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": required}


def _response(meaning: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"description": meaning, "content": {"application/json": {"schema": schema}}}
