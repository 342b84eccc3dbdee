from tsengine.app.sharing import link


def readable_params(analysis, vintage="", data=""):
    """An analysis as a link's parameters, with nothing sealed and no data loaded."""
    return link.signed(link.choice_params(analysis), vintage=vintage, data=data)
