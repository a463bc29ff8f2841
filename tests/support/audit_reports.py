"""Reading the JSON that an audit prints."""


def said(result):
    return " ".join([result["headline"], *result["reading"]])


def codes(result):
    return [finding["code"] for finding in result["findings"]]
