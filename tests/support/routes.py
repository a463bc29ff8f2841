from itertools import product

from werkzeug.routing import AnyConverter, IntegerConverter


def proposal_pages(app, proposal):
    """Every page whose address needs only the proposal's number."""
    return [
        rule.build({"number": proposal.id})[1]
        for rule in app.url_map.iter_rules()
        if "GET" in rule.methods and rule.arguments == {"number"} and not is_api(rule)
    ]


def is_api(rule):
    return rule.endpoint.startswith("api.")


def rules_of(app):
    return [rule for rule in app.url_map.iter_rules() if not rule.endpoint.endswith("static")]


def addresses_of(rule, **ids):
    """One for each choice that the rule offers, aimed at the given rows or else at the first."""
    choices = {name: ids.get(name) or _values_for(each) for name, each in rule._converters.items()}
    return [
        rule.build(dict(zip(choices, values, strict=True)))[1]
        for values in product(*choices.values())
    ]


def _values_for(converter):
    if isinstance(converter, AnyConverter):
        return sorted(converter.items)
    return [1] if isinstance(converter, IntegerConverter) else ["x"]
