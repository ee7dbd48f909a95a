import re


def routes(app):
    """Each endpoint and method, with an address for it."""
    for rule in app.url_map.iter_rules():
        address = re.sub(r"<.+?>", "1", re.sub(r"<any\((\w+).+?>", r"\1", rule.rule))
        for method in sorted(rule.methods & {"GET", "POST"}):
            yield rule.endpoint, method, address
