"""Numbers, spans and untrusted text, as messages write them."""


def printable(text: str) -> str:
    """The text with escape codes, line breaks and invisible characters spelled out."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def span(first: str, last: str) -> str:
    return first if first == last else f"{first} to {last}"


def quoted(text: str) -> str:
    """Text from a log, for a sentence: in quotes, and with nothing invisible left in it."""
    escaped = (f"\\{c}" if c in '"\\' else c if c.isprintable() else f"\\U{ord(c):08X}" for c in text)
    return f'"{"".join(escaped)}"'
