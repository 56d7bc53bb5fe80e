"""Self-contained HTML pages from the templates beside this file. Values are escaped, so users' text stays text."""

import jinja2

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("earmark.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template_name: str, **values: object) -> str:
    return _TEMPLATES.get_template(template_name).render(values)
