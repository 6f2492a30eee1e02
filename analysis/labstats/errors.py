"""What labstats raises and warns."""


class DataError(ValueError):
    """The input cannot be analysed; the message names the cause and the remedy."""


class DataWarning(UserWarning):
    """The analysis went ahead, but did something that its reader must know of."""
