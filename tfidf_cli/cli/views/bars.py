"""A share drawn with block characters."""

_PARTS = " ▏▎▍▌▋▊▉"


def bar(share: float, width: int) -> str:
    whole, eighths = divmod(max(round(share * width * 8), 1 if share > 0 else 0), 8)
    return "█" * whole + _PARTS[eighths].strip()
