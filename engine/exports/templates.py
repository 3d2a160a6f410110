"""The templates in resources/templates."""

from jinja2 import Environment, PackageLoader, StrictUndefined, Template, select_autoescape


def template(name: str) -> Template:
    environment = Environment(
        loader=PackageLoader("resources"),
        autoescape=select_autoescape(["html.jinja", "graphml.jinja"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["literal"] = repr
    return environment.get_template(name)
