def proposal_pages(app, proposal):
    """Every page whose address needs only the proposal's number."""
    return [
        rule.build({"number": proposal.id})[1]
        for rule in app.url_map.iter_rules()
        if "GET" in rule.methods and rule.arguments == {"number"}
    ]
